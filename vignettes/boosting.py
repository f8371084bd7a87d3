# %% [markdown]
# # Gradient boosting
#
# How many trees to use, what they learned, and intervals from quantiles.
#
# Run it with `python vignettes/boosting.py`. The plots are saved under `output/`.

# %%
from pathlib import Path

import matplotlib.pyplot as plt

import rtree as rt

output = Path("output")
output.mkdir(exist_ok=True)
churn = rt.data("mlc_churn").drop(columns="state")
train, test = churn[:3500], churn[3500:]

# %% [markdown]
# ## Fitting
#
# Each small tree corrects the errors that the earlier ones leave. After `set_seed` the fit is R's,
# to the last digit. With `seed=` instead, it is built for speed.

# %%
rt.set_seed(1)
fit = rt.gbm("churn ~ .", data=train, positive="yes", n_trees=500, interaction_depth=4, cv_folds=5)
print(fit)

# %% [markdown]
# ## How many trees?
#
# The training error falls for ever, but the cross-validated one turns.

# %%
best = rt.gbm_perf(fit)
plt.savefig(output / "boosting_errors.png")
counts = [10, best, fit.n_trees]
chances = rt.predict(fit, test, n_trees=counts, type="response")
for count in counts:
    accuracy = ((chances[count] > 0.5) == (test["churn"] == "yes")).mean()
    print(f"Test accuracy with {count} trees: {accuracy:.3f}")

# %% [markdown]
# Without `n_trees`, `rt.predict` uses the best number.

# %%
print(rt.table(rt.predict(fit, test, type="class"), test["churn"]))

# %% [markdown]
# ## What did it learn?
#
# First which predictors matter, then how.

# %%
print(rt.summary(fit, n_trees=best).head(5))
plt.savefig(output / "boosting_influence.png")

# %%
ax = rt.plot(fit, "number_customer_service_calls", n_trees=best, type="response")
ax.figure.savefig(output / "boosting_calls.png")

# %% [markdown]
# Long calls by day matter most to those who also call in the evening.

# %%
ax = rt.plot(fit, ["total_day_minutes", "total_eve_minutes"], n_trees=best, type="response")
ax.figure.savefig(output / "boosting_minutes.png")

# %% [markdown]
# Each tree prints and plots like any other. Its leaves hold steps in the log-odds.

# %%
print(fit.tree(1))

# %% [markdown]
# ## What you already know
#
# More calls to customer service should never lower the risk.

# %%
rising = rt.gbm(
    "churn ~ .", data=train, positive="yes", var_monotone={"number_customer_service_calls": 1}
)
print(rt.plot(rising, "number_customer_service_calls", None, 10, return_grid=True, type="response"))

# %% [markdown]
# ## Other losses
#
# Two quantiles aim at an 80% interval. Fitted on 75 rows, it is a little narrow.

# %%
iris = rt.data("iris")
low, high = (
    rt.gbm("Sepal.Length ~ .", {"name": "quantile", "alpha": alpha}, iris[::2]).predict(iris[1::2])
    for alpha in (0.1, 0.9)
)
print(f"Held-out flowers inside it: {iris['Sepal.Length'][1::2].between(low, high).mean():.0%}")

# %% [markdown]
# # From a table to a report
#
# From a table of customers to a churn report, and the steps that the report takes for you.
#
# Run it with `python vignettes/report.py`. The page and the plots are saved under `output/`.

# %%
from functools import partial
from pathlib import Path

import rtree as rt

output = Path("output")
output.mkdir(exist_ok=True)
churn = rt.data("mlc_churn")

# %% [markdown]
# ## The report
#
# One call checks the data, compares four models and writes a page to pass on. Say that an offer
# costs 20, and that making it to a customer who would have left is worth 90 on average.

# %%
result = rt.report("churn ~ .", churn, output / "churn.html", cost=20, benefit=90, seed=1)
print(result)

# %% [markdown]
# What the page shows is there as tables too.

# %%
print(result.importance.head())

# %%
print(result.segments[["n", "rate", "rule"]].head(3))

# %%
print(result.profit)

# %% [markdown]
# Whom to call: the customers whom the chosen model scores at or above its cutoff.

# %%
test = churn[result.split == "test"]
chance = result.predict(test)[result.best]
print(f"Call {(chance >= result.cutoff).sum()} of {len(test)} customers.")

# %% [markdown]
# ## Step by step
#
# The same questions, one at a time. First choose a model, on the rows that are not for testing.

# %%
train = churn[result.split != "test"].drop(columns="state")
learners = {"tree": rt.rpart, "logistic": rt.glm, "forest": partial(rt.randomForest, ntree=100)}
folds = rt.cross_validate(
    "churn ~ .", train, learners, grid={"maxdepth": [2, 4, 6]}, folds=5, seed=1
)
print(folds)
rt.plot(folds).figure.savefig(output / "cross_validation.png")

# %% [markdown]
# Then judge it on the test rows. `positive` names the class that counts as the event.

# %%
forest = rt.randomForest("churn ~ .", data=train, seed=1)
logistic = rt.glm("churn ~ .", data=train, family="binomial")
print(rt.confusionMatrix(rt.predict(forest, test), test["churn"], positive="yes"))

# %% [markdown]
# Is the forest really better than the logistic regression? DeLong's paired test says.

# %%
votes = rt.predict(forest, test, type="prob")
forest_roc = rt.roc(test["churn"], votes, positive="yes")
logistic_roc = rt.roc(test["churn"], rt.predict(logistic, test, type="prob"), positive="yes")
print(rt.roc_test(forest_roc, logistic_roc))
ax = rt.plot(forest_roc, label="Forest")
rt.plot(logistic_roc, label="Logistic", ax=ax).figure.savefig(output / "roc.png")

# %% [markdown]
# How many of the leavers does a campaign reach, if it calls the highest scores first?

# %%
deciles = rt.lift(test["churn"], votes)
print(deciles)
rt.plot(deciles, "lift").figure.savefig(output / "lift.png")

# %% [markdown]
# # An R analysis, ported
#
# A churn analysis with a forest and a tree, ported line by line. It prints the numbers that R
# prints.
#
# Run it with `python vignettes/churn.py`. The plots are saved under `output/`.

# %%
from pathlib import Path

import rtree as rt

output = Path("output")
output.mkdir(exist_ok=True)

# %% [markdown]
# ## The data
#
# 5,000 telephone customers, and whether each one left.

# %%
churn = rt.data("mlc_churn").drop(columns=["state", "area_code", "account_length"])

# %% [markdown]
# `set_seed` starts R's own random stream, so the split and every fit below are R's too.

# %%
rt.set_seed(1126)
ind = rt.sample(2, len(churn), replace=True, prob=[0.7, 0.3])
train, test = churn[ind == 1], churn[ind == 2]
print(f"{len(train)} training rows, {len(test)} test rows")

# %% [markdown]
# ## A forest
#
# Each tree is judged on the rows that it did not see, which gives the "OOB" error.

# %%
rf = rt.randomForest("churn ~ .", data=train, importance=True)
print(rf)

# %% [markdown]
# The test rows tell the same story: predictions in rows, what happened in columns.

# %%
print("\nTest rows:")
print(rt.table(rt.predict(rf, test), test["churn"]))

# %% [markdown]
# What the forest relies on: the accuracy lost when a column is shuffled, and the Gini it removes.

# %%
print("\nImportance:")
print(rt.importance(rf))

# %% [markdown]
# Plots return matplotlib Axes. In a notebook they appear by themselves.

# %%
rt.plot(rf).figure.savefig(output / "churn_error.png")
rt.varImpPlot(rf).figure.savefig(output / "churn_importance.png")

# %% [markdown]
# ## A tree
#
# One tree is easier to explain. Its table shows the cross-validated error at each size.

# %%
fit = rt.rpart("churn ~ .", data=train)
rt.printcp(fit)

# %% [markdown]
# Keep the smallest tree whose error is within a standard error of the best.

# %%
rt.rpart_plot(rt.prune(fit, cp="1se")).figure.savefig(output / "churn_tree.png")

# %%
print(f"\nThe plots are in {output}/")

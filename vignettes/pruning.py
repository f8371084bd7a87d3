# %% [markdown]
# # Growing and pruning a tree
#
# Growing a tree, and three ways to cut it back.
#
# Run it with `python vignettes/pruning.py`. The plots are saved under `output/`.

# %%
from pathlib import Path

import rtree as rt

output = Path("output")
output.mkdir(exist_ok=True)


def accuracy(fit, rows, response):
    return (rt.predict(fit, rows, type="class") == rows[response]).mean()


# %% [markdown]
# ## A first tree
#
# It takes 120 of the 150 irises, split by entropy, at most three questions deep. With `cp=0` and
# `minsplit=2` only the depth holds it back.

# %%
iris = rt.data("iris")
rt.set_seed(42)
chosen = rt.sample(iris.index, 120)
train, test = iris.loc[chosen], iris.drop(chosen)
small = rt.rpart(
    "Species ~ .", data=train, parms={"split": "information"}, maxdepth=3, cp=0, minsplit=2
)
print(small)
print(f"\nAccuracy on the other 30 flowers: {accuracy(small, test, 'Species'):.1%}\n")
rt.rpart_plot(small, main="Iris, by entropy").figure.savefig(output / "iris_tree.png", dpi=150)

# %%
print(rt.rpart_rules(small)[["prediction", "n", "rule"]], end="\n\n")

# %% [markdown]
# ## A tree that is too large
#
# Pruning matters once the data are noisy. It can only choose among the splits that were grown, so
# grow generously. This tree learns its training rows nearly by heart.

# %%
churn = rt.data("mlc_churn").drop(columns=["state", "area_code", "account_length"])
part = rt.sample(3, len(churn), replace=True, prob=[0.5, 0.25, 0.25])
train, validation, test = churn[part == 1], churn[part == 2], churn[part == 3]
full = rt.rpart("churn ~ .", data=train, cp=0, minsplit=4)

# %% [markdown]
# ## R's way
#
# The cp table lists ever larger trees with their cross-validated error, and "1se" takes the
# smallest that is within a standard error of the best.

# %%
rt.plotcp(full).figure.savefig(output / "churn_cp.png", dpi=150)
by_cp = rt.prune(full, cp="1se")

# %% [markdown]
# ## Exact cost-complexity pruning
#
# For a price alpha per leaf, it finds the subtree with the least impurity + alpha × leaves, among
# all subtrees. As alpha rises, the best trees form a nested path.

# %%
path = rt.cost_complexity_path(full, xval=10, seed=1)
print(path.tail(8).round(4), end="\n\n")
rt.plot(path).figure.savefig(output / "churn_path.png", dpi=150)

# %%
by_alpha = rt.prune(full, alpha="1se", seed=1)
rt.rpart_plot(by_alpha).figure.savefig(output / "churn_pruned.png", dpi=150)

# %% [markdown]
# `alpha` is on scikit-learn's `ccp_alpha` scale: each leaf's impurity counts by its share of the
# rows. Textbooks that weight by the number of rows have an alpha that is `len(train)` times as
# large. R's `cp` prices a leaf in errors, relative to the root's, so `cp=0.01` is about this:

# %%
root_error = (train["churn"] == "yes").mean()
like_cp = rt.prune(full, alpha=0.01 * root_error, loss="risk")

# %% [markdown]
# ## Validation rows
#
# With rows to spare, let them decide: a split goes unless it lowers their error.

# %%
by_holdout = rt.prune(full, validation=validation)

# %% [markdown]
# ## The trees compared

# %%
print(f"{'tree':<24}{'leaves':>7}{'train':>8}{'test':>8}")
for name, fit in {
    "unpruned": full,
    'cp="1se"': by_cp,
    'alpha="1se"': by_alpha,
    'loss="risk", as cp=0.01': like_cp,
    "validation=": by_holdout,
}.items():
    on_train, on_test = accuracy(fit, train, "churn"), accuracy(fit, test, "churn")
    print(f"{name:<24}{fit.n_leaves:>7}{on_train:>8.1%}{on_test:>8.1%}")

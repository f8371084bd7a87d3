# %% [markdown]
# # Random forests
#
# A tour of random forests: fitting, tuning, looking inside, and what proximity is good for.
#
# Run it with `python vignettes/forest.py`. The plots are saved under `output/`.

# %%
from pathlib import Path

import rtree as rt

output = Path("output")
output.mkdir(exist_ok=True)
churn = rt.data("mlc_churn")
train, test = churn[:3500], churn[3500:]

# %% [markdown]
# ## Fitting
#
# With `seed=` the trees grow on all cores, and the forest is the same on any number of them. (After
# `set_seed`, and without `seed=`, it would be R's forest, tree for tree.)

# %%
forest = rt.randomForest("churn ~ .", data=train, ntree=200, importance=True, seed=1)
print(rt.summary(forest))

# %% [markdown]
# Without data, `rt.predict` gives each training row's out-of-bag prediction, which is an honest
# one.

# %%
print("\nOut-of-bag accuracy:", round((rt.predict(forest) == train["churn"]).mean(), 3))
print("Test accuracy:", round((rt.predict(forest, test) == test["churn"]).mean(), 3))

# %% [markdown]
# ## A rare class
#
# One customer in seven leaves, and the forest misses a good many of them. Ask for fewer votes to
# say "yes", or draw as many leavers as stayers for each tree.

# %%
eager = rt.predict(forest, test, cutoff={"yes": 0.3, "no": 0.7})
print("\nWith 30% of the votes enough for yes:")
print(rt.table(eager, test["churn"]))
balanced = rt.randomForest(
    "churn ~ .", data=train, ntree=200, sampsize={"yes": 400, "no": 400}, seed=1
)
print("\nOut of bag, with balanced samples:")
print(balanced.confusion)

# %% [markdown]
# ## Tuning
#
# Is the error still falling? Add trees; the out-of-bag results then cover all of them.

# %%
forest = rt.grow(forest, 100)
rt.plot(forest).figure.savefig(output / "forest_error.png")
print("\nHow many variables to try at each split:")
print(rt.tuneRF("churn ~ .", train, trace=False, plot=False, seed=1))

# %% [markdown]
# ## Looking inside
#
# Which variables matter, and how surely?

# %%
rt.varImpPlot(forest, n_var=12, error_bars=True).figure.savefig(output / "forest_importance.png")

# %% [markdown]
# How does the chance of leaving change with one of them?

# %%
ax = rt.partialPlot(forest, train, "number_customer_service_calls", "yes", scale="prob")
ax.figure.savefig(output / "forest_partial.png")

# %% [markdown]
# Any tree of the forest prints and plots like a tree from `rpart`.

# %%
rt.plot(forest.tree(1), maxdepth=3).figure.savefig(output / "forest_tree.png")

# %% [markdown]
# ## Regression
#
# A numeric response gives a regression. Missing values need no preparation, because each split
# learns which way to send them.

# %%
iris = rt.data("iris")
patchy = iris.copy()
patchy.loc[::7, "Petal.Length"] = None
print(rt.randomForest("Sepal.Length ~ .", data=patchy, seed=1))

# %% [markdown]
# ## Proximity
#
# The proximity of two rows is the share of trees in which they reach the same leaf. It gives a map
# of the rows, the ones that are unlike the rest of their class, and a typical member of each class.

# %%
flowers = rt.randomForest("Species ~ .", data=iris, proximity=True, seed=1)
rt.MDSplot(flowers).figure.savefig(output / "forest_map.png")
print("\nThe least typical flowers:")
print(iris.loc[rt.outlier(flowers).nlargest(3).index])
print("\nThe most typical:")
print(rt.classCenter(iris.drop(columns="Species"), iris["Species"], flowers.proximity))

# %% [markdown]
# It can also fill missing values, for the sake of methods that cannot take them.

# %%
filled = rt.rfImpute("Species ~ .", patchy, seed=1, do_trace=False)
misses = (filled["Petal.Length"] - iris["Petal.Length"])[::7].abs()
print(f"\nThe imputed petal lengths are out by {misses.mean():.2f} cm on average.")

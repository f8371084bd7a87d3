# %% [markdown]
# # Splits and learners
#
# How a tree chooses a split, worked by hand, and how all the learners compare.
#
# Run it with `python vignettes/learners.py`. The plots are saved under `output/`.

# %%
from pathlib import Path

import pandas as pd

import rtree as rt

output = Path("output")
output.mkdir(exist_ok=True)

# %% [markdown]
# ## A split by hand
#
# 17 watermelons, 8 of them ripe. With the classes so even, one melon's class is nearly a full bit.

# %%
melons = rt.data("watermelon")
before = rt.entropy(melons["ripe"])
print(f"Entropy of all {len(melons)} melons: {before:.4f} bits\n")

# %% [markdown]
# Split them by texture. Each branch's entropy counts by its share of the melons.

# %%
branches = melons.groupby("texture", observed=True)["ripe"].agg(melons="size", entropy=rt.entropy)
print(branches.round(4))
after = (branches["melons"] / len(melons) * branches["entropy"]).sum()
gain = before - after
print(f"\nInformation gain: {before:.4f} - {after:.4f} = {gain:.4f}")

# %% [markdown]
# Gain favours splits with many branches. C4.5 divides it by the entropy of the split itself.

# %%
spread = rt.entropy(melons["texture"])
print(f"Gain ratio: {gain:.4f} / {spread:.4f} = {gain / spread:.4f}\n")

# %% [markdown]
# `split_scores` does that for every predictor. A number is cut at its best midpoint. `gini` and
# `error` are what the split leaves, so there the smallest is the best.

# %%
formula = "ripe ~ color + root + sound + texture + umbilicus + surface + density + sugar"
print(rt.split_scores(formula, data=melons).round(4), "\n")

# %% [markdown]
# ID3 takes the largest gain, and repeats in each branch until the leaves are pure.

# %%
melon_tree = rt.id3(formula, data=melons)
print(melon_tree, "\n")
rt.plot(melon_tree).figure.savefig(output / "learners_id3.png")

# %% [markdown]
# ## All the learners
#
# Now a real task: which telephone customers leave? All learners take the same formula and frame.

# %%
churn = rt.data("mlc_churn").drop(columns=["state", "area_code", "account_length"])
train, test = churn[:3333], churn[3333:]
fits = {
    "glm": rt.glm("churn ~ .", family="binomial", data=train),
    "id3": rt.id3("churn ~ .", data=train),
    "c45": rt.c45("churn ~ .", data=train),
    "rpart": rt.rpart("churn ~ .", data=train, seed=1),
    "oblique_tree": rt.oblique_tree("churn ~ .", data=train),
    "bagging": rt.bagging("churn ~ .", data=train, nbagg=50, seed=1),
    "boosting": rt.boosting("churn ~ .", data=train, mfinal=50),
    "randomForest": rt.randomForest("churn ~ .", data=train, seed=1),
}


def error(fit, rows):
    return 100 * (rt.predict(fit, rows, type="class") != rows["churn"]).mean()


comparison = pd.DataFrame(
    {
        "leaves": getattr(fit, "n_leaves", ""),
        "training error": error(fit, train),
        "test error": error(fit, test),
        "test AUC": rt.auc(test["churn"], rt.predict(fit, test, type="prob")["yes"]),
    }
    for fit in fits.values()
).set_axis(list(fits))

# %% [markdown]
# Training error flatters: ID3 gets every training row right, and is the worst tree on new ones.
# Pruning fixes that, and the ensembles rank the customers best. Customers leave for several
# unrelated reasons, which one linear score cannot follow, so the glm trails.

# %%
print("Errors in percent:")
print(comparison.round({"training error": 1, "test error": 1, "test AUC": 3}))
ax = comparison[["training error", "test error"]].plot.barh(xlabel="customers misclassified (%)")
ax.invert_yaxis()
ax.figure.savefig(output / "learners_errors.png", bbox_inches="tight")

# %% [markdown]
# An oblique tree can test a sum. Here its sums add up the parts of the bill.

# %%
print("\nThe oblique tree's largest group of leavers:")
rules = rt.rpart_rules(fits["oblique_tree"])
largest = rules.loc[rules["prediction"] == "yes", "n"].idxmax()
print(rules.loc[largest, "rule"].replace(" & ", "\n& "))

# %% [markdown]
# Boosting drives the training error to zero. Judge the number of trees on other rows.

# %%
rt.plot(fits["boosting"], test).figure.savefig(output / "learners_boosting.png")

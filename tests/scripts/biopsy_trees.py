"""Benign or malignant: a blog's comparison of single trees and ensembles."""

import matplotlib.pyplot as plt
import numpy as np

import rtree as rt
from tests.scripts.compare import load

cells = rt.na_omit(load("biopsy").iloc[:, 1:])

rt.set_seed(88)
keep = rt.sample_split(cells["class"], SplitRatio=0.7)  # value
train = cells[keep].copy()
test = cells[~keep]

cart = rt.rpart(
    "class ~ .", data=train, method="class", parms={"split": "information"}, minbucket=3, cp=0.001
)  # text
cart.cptable  # value
rt.plotcp(cart, col="red", lty=3)  # plot
small = rt.prune(cart, cp=0.0125)  # text
rt.prp(small, type=2, extra=104, fallen_leaves=True, main="Decision tree")  # plot
small.variable_importance.plot.barh(ax=plt.figure().gca())  # plot
sum(small.frame["var"] == "<leaf>")  # value
rt.confusionMatrix(
    rt.predict(small, test, type="class"), test["class"], positive="malignant"
)  # text
rt.varImp(small)  # value
rt.plot(rt.as_party(small), tp_args={"id": False})  # plot

ct = rt.ctree("class ~ .", data=train)  # text
rt.plot(
    ct, main="Conditional inference tree", inner_panel=rt.node_inner(ct, pval=False, id=False)
)  # plot
rt.predict(ct, test, type="prob").head(6)  # value
rt.table(test["class"], rt.predict(ct, test), dnn=["Actual", "Predicted"])  # value

old = rt.tree(
    "class ~ .", data=train, control=rt.tree_control(nobs=len(train), mindev=0.005)
)  # text
rt.summary(old).misclass  # value
rt.misclass_tree(old)  # value
rt.deviance(old)  # value
rt.plot(old, type="uniform")  # plot
rt.text(old, cex=0.7, all=True)  # plot
two = rt.tree("class ~ V2 + V6", data=train)  # text
rt.partition_tree(two)  # plot

rt.set_seed(88)
bag = rt.bagging("class ~ .", data=train, nbagg=15, coob=True)  # differs: a row in every bag
rt.predict(bag, test, type="prob")  # value

rt.set_seed(88)
rf = rt.randomForest(
    "class ~ .",
    data=train,
    ntree=51,
    importance=True,
    xtest=test.iloc[:, :9],
    ytest=test["class"],
    keep_forest=True,
)  # text
rf.err_rate.iloc[:, 0].idxmin()  # value
rf.test["confusion"]  # value
rt.plot(rf, col=["black", "green", "red"], lty=1)  # plot
plt.figure().gca().hist(rt.treesize(rf), color="green")  # plot
rt.varImp(rf)  # value
np.mean(rt.predict(rf, test) != test["class"])  # value

train["bad"] = (train["class"] == "malignant").astype(float)
rt.set_seed(88)
boost = rt.gbm(
    "bad ~ . - class",
    data=train,
    distribution="bernoulli",
    n_trees=120,
    shrinkage=0.05,
    interaction_depth=2,
    bag_fraction=0.6,
)  # text
best = rt.gbm_perf(boost, method="OOB", plot_it=False)  # value
rt.relative_influence(boost, n_trees=best, sort_=True)  # value
p = rt.predict(boost, test, n_trees=best, type="response")  # value
rt.gbm_roc_area((test["class"] == "malignant").astype(float), p)  # value
rt.table(p > 0.5, test["class"])  # value

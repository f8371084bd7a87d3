"""House prices by a regression tree, bagging, a conditional tree and boosting."""

import numpy as np

import rtree as rt
from tests.scripts.compare import load

homes = load("Sacramento").iloc[:, 2:]

rt.set_seed(123)
parts = rt.initial_split(homes, prop=0.7)  # runs
train = rt.training(parts)  # value
test = rt.testing(parts)  # value

line = rt.lm("price ~ .", data=train)  # text
rt.RMSE(rt.predict(line, test), test["price"])  # value

m1 = rt.rpart(formula="price ~ .", data=train, method="anova")  # text
rt.rpart_plot(m1, digits=3)  # plot
rt.plotcp(m1)  # plot
m1.cptable  # value
rt.rsq_rpart(m1)  # text
rt.summary(rt.residuals(m1))  # value
m2 = rt.rpart(
    "price ~ .",
    data=train,
    method="anova",
    control={"cp": 0, "minsplit": 10, "maxdepth": 8, "xval": 10},
)  # text
m2.cptable.loc[m2.cptable["xerror"].idxmin(), ["CP", "xerror"]]  # value
m3 = rt.prune(m2, cp=m2.cptable.loc[m2.cptable["xerror"].idxmin(), "CP"])  # text
rt.postResample(pred=rt.predict(m3, newdata=test), obs=test["price"])  # value

rt.set_seed(123)
bagged = rt.bagging(formula="price ~ .", data=train, coob=True)  # text
bagged.err  # value
rt.RMSE(rt.predict(bagged, test), test["price"])  # value
deeper = rt.bagging(
    "price ~ .", data=train, nbagg=10, coob=True, control=rt.rpart_control(minsplit=2, cp=0)
)  # text
rt.varImp(deeper)  # value

ct = rt.ctree(
    "price ~ .", data=train, control=rt.ctree_control(mincriterion=0.99, minsplit=40)
)  # text
rt.plot(ct, terminal_panel=rt.node_boxplot)  # plot
rt.MAE(rt.predict(ct, newdata=test), test["price"])  # value
train["price"].groupby(rt.predict(ct, type="node")).mean()  # value

rt.set_seed(123)
boost = rt.gbm(
    formula="price ~ .",
    distribution="gaussian",
    data=train,
    n_trees=150,
    interaction_depth=3,
    shrinkage=0.05,
    cv_folds=3,
    n_cores=1,
    verbose=False,
)  # runs
print(boost)  # text
np.sqrt(min(boost.cv_error))  # value
best = rt.gbm_perf(boost, method="cv")  # value
rt.summary(boost, cBars=5, method=rt.relative_influence, las=2)  # value
rt.summary(boost, n_trees=best, method=rt.permutation_test_gbm, plotit=False)  # value
rt.plot(boost, i_var="sqft", n_trees=best)  # plot
rt.plot(boost, i_var=["longitude", "latitude"], n_trees=best)  # plot
rt.interact_gbm(boost, train, i_var=["sqft", "longitude"], n_trees=best)  # value
rt.pretty_gbm_tree(boost, i_tree=1)  # value
pred = rt.predict(boost, test, n_trees=best)  # value
rt.RMSE(pred, test["price"])  # value
rt.R2(pred, test["price"])  # value

"""Hourly wages in 1985: preprocessing, and four regressions compared with caret."""

import numpy as np
import pandas as pd

import rtree as rt
from tests.scripts.compare import load

CPS1985 = load("CPS1985")
workers = CPS1985
workers["wage"] = np.log(workers["wage"])

dummies = rt.dummyVars("wage ~ .", data=workers, fullRank=True)  # text
x = pd.DataFrame(rt.predict(dummies, newdata=workers))  # value
rt.nearZeroVar(x, names=True)  # value
rt.findCorrelation(x.corr(), cutoff=0.75, names=True)  # value
rt.findLinearCombos(x)["remove"]  # value
rt.featurePlot(x=x[["education", "experience", "age"]], y=workers["wage"], plot="scatter")  # plot

rt.set_seed(100)
idx = rt.createDataPartition(workers["wage"], p=0.8, list=False)  # runs
pp = rt.preProcess(x[idx], method=["BoxCox", "center", "scale"])  # runs
print(pp)  # text
trainX = rt.predict(pp, x[idx])  # value
testX = rt.predict(pp, x[~idx])  # value
trainY = workers["wage"][idx]
testY = workers["wage"][~idx]

ctrl = rt.trainControl(method="repeatedcv", number=3, repeats=2)  # runs
rt.set_seed(100)
lmFit = rt.train(x=trainX, y=trainY, method="lm", trControl=ctrl)  # text
print(rt.summary(lmFit))  # text
print(rt.varImp(lmFit))  # text
rt.set_seed(100)
pcaFit = rt.train(
    "wage ~ .",
    data=workers[idx],
    method="lm",
    preProcess=["zv", "center", "scale", "pca"],
    trControl=ctrl,
)  # runs
print(pcaFit)  # text

rt.set_seed(100)
cartFit = rt.train(trainX, trainY, method="rpart", tuneLength=8, trControl=ctrl)  # runs
print(cartFit)  # text
rt.plot(cartFit, metric="Rsquared")  # plot
rt.set_seed(100)
rfFit = rt.train(trainX, trainY, method="rf", tuneLength=2, ntree=25, trControl=ctrl)  # runs
rfFit.results  # value
rt.plot(rt.varImp(rfFit, scale=False))  # plot
grid = rt.expand_grid(
    interaction_depth=[1, 3], n_trees=[25, 50], shrinkage=0.1, n_minobsinnode=10
)  # value
rt.set_seed(100)
gbmFit = rt.train(
    trainX, trainY, method="gbm", tuneGrid=grid, trControl=ctrl, verbose=False
)  # runs
print(gbmFit)  # text
rt.plot(gbmFit)  # plot
rt.summary(gbmFit, plotit=False)  # value
min(gbmFit.results["RMSE"])  # value

models = {"LM": lmFit, "CART": cartFit, "RF": rfFit, "GBM": gbmFit}
resamps = rt.resamples(models)  # runs
print(rt.summary(resamps, metric="RMSE"))  # text
rt.dotplot(resamps, scales={"x": {"relation": "free"}})  # plot
rt.splom(resamps, metric="RMSE")  # plot
print(rt.summary(rt.diff(resamps)))  # text
print(rt.compare_models(gbmFit, lmFit))  # text

predictions = rt.predict(models, newdata=testX)  # value
rt.postResample(pred=predictions["GBM"], obs=testY)  # value
rt.RMSE(rt.predict(rfFit, testX), testY)  # value
rt.R2(rt.predict(lmFit, testX), testY)  # value
rt.summary(rt.resid(lmFit))  # value
rt.predictors(cartFit)  # differs: in their order

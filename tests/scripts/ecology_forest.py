"""Which carnivore left a scat, and how many bird species a forest plot holds."""

import matplotlib.pyplot as plt
import numpy as np

import rtree as rt
from tests.scripts.compare import load

scat = load("scat").drop(columns=["Month", "Year"])
birds = load("birds")

rt.set_seed(2015)
filled = rt.rfImpute("Species ~ .", data=scat, iter=3, ntree=40)  # value
rough = rt.na_roughfix(scat)  # value
quick = rt.randomForest("Species ~ .", data=scat, na_action=rt.na_roughfix, ntree=40)  # text
complete = rt.randomForest("Species ~ .", data=scat, na_action=rt.na_omit, ntree=40)  # text

rt.set_seed(7)
tuned = rt.tuneRF(
    filled.iloc[:, 1:],
    filled["Species"],
    ntreeTry=40,
    stepFactor=1.5,
    improve=0.01,
    trace=True,
    plot=True,
)  # value
m = tuned[tuned.iloc[:, 1] == tuned.iloc[:, 1].min()].iloc[0, 0]  # value
rf = rt.randomForest(
    "Species ~ .", data=filled, mtry=m, ntree=61, importance=True, proximity=True, do_trace=20
)  # text
print(rf)  # text
rf.err_rate.loc[len(rf.err_rate), "OOB"]  # value
rt.plot(rf, main="Error by number of trees", lwd=2)  # plot
rf.votes.head(6)  # value
rt.table(observed=filled["Species"], oob=rt.predict(rf))  # value
rt.importance(rf, type=1, scale=False)  # value
rf.importanceSD  # value
rt.varImpPlot(rf, sort=True, n_var=10, type=1, cex=0.8)  # plot
rt.varUsed(rf)  # value
rt.treesize(rf)  # value
rt.getTree(rf, 1, labelVar=True)  # value

rt.partialPlot(rf, filled, "d15N", "coyote")  # plot
pd = rt.partialPlot(rf, pred_data=filled, x_var="Mass", which_class="gray_fox", plot=False)  # value
rt.partialPlot(rf, filled, "Mass", "bobcat", ylim=(-2, 3), col="red", lwd=2)  # plot
rt.partialPlot(rf, filled, "Mass", "coyote", add=True, lty=2)  # plot
rt.partialPlot(rf, filled, "Location", "bobcat")  # plot

rf.proximity  # value
rt.MDSplot(
    rf, filled["Species"], pch=filled["Species"].cat.codes + 1, palette=["black", "red", "blue"]
)  # plot
mds = rt.cmdscale(1 - rf.proximity, k=2, eig=True)  # runs
np.round(100 * mds["eig"][:2] / sum(mds["eig"]), 1)  # value
odd = rt.outlier(rf)  # value
rt.plot(odd, type="h")  # plot
rt.plot(rt.margin(rf))  # plot
rt.classCenter(filled[["Length", "Diameter", "Mass"]], filled["Species"], rf.proximity)  # value

rt.set_seed(3)
balanced = rt.randomForest(
    x=filled.iloc[:, 1:], y=filled["Species"], ntree=41, strata=filled["Species"], sampsize=[20] * 3
)  # text
cv = rt.rfcv(filled.iloc[:, 1:], filled["Species"], cv_fold=3, step=0.6, ntree=21)  # runs
cv["error_cv"]  # value
plt.figure().gca().semilogx(cv["n_var"], cv["error_cv"], "o-")  # plot
groups = rt.randomForest(filled.iloc[:, 1:], ntree=30)  # runs
groups.proximity  # value

rt.set_seed(11)
rich = rt.randomForest(
    "SG5 ~ GST + DBH + AOT + AFS + DWC + LOG", data=birds, ntree=50, importance=True
)  # text
rich.rsq.tail(1)  # value
np.sqrt(rich.mse[rich.mse.idxmin()])  # value
rich.predicted.corr(birds["SG5"])  # value
rt.partialPlot(rich, birds, "GST", xlab="Growing stock", ylab="Species")  # plot

"""A clinical paper on primary biliary cirrhosis: survival groups, and what predicts bilirubin."""

import numpy as np

import rtree as rt
from tests.scripts.compare import load

measures = ["age", "sex", "edema", "bili", "albumin", "protime", "copper", "chol", "stage"]
trial = load("pbc").iloc[:312][["time", "status", *measures]].copy()
trial["dead"] = (trial["status"] == 2).astype(float)
trial["years"] = trial["time"] / 365.25

all = rt.survfit("Surv(years, dead) ~ 1", data=trial)  # text
rt.summary(all, times=[1, 5, 10]).surv  # value
rt.plot(all, conf_int=True, xlab="Years", ylab="Survival", main="All patients")  # plot
rt.quantile(all, probs=0.25)["quantile"]  # value
cox = rt.coxph(
    "Surv(years, dead) ~ age + edema + log(bili) + log(albumin) + log(protime)", data=trial
)  # text
np.exp(rt.coef(cox))  # value
np.exp(rt.confint(cox))  # value
rt.concordance(cox)  # text
rt.AIC(cox)  # value

rt.set_seed(312)
fit = rt.rpart(
    "Surv(years, dead) ~ age + sex + edema + bili + albumin + protime + copper + chol",
    data=trial,
    method="exp",
    xval=10,
    minsplit=30,
)  # text
rt.printcp(fit)  # text
one_se = (
    min(fit.cptable["xerror"]) + fit.cptable.loc[fit.cptable["xerror"].idxmin(), "xstd"]
)  # value
pruned = rt.prune(fit, cp=fit.cptable.loc[fit.cptable["xerror"] <= one_se, "CP"].iloc[0])  # text
rt.rpart_plot(pruned, type=5, digits=3, box_palette="Reds")  # plot
trial["hazard"] = round(rt.predict(pruned), 2)  # value
groups = rt.survfit("Surv(years, dead) ~ hazard", data=trial)  # text
rt.plot(groups, col=range(1, 5), lwd=2, fun="event")  # plot
rt.survdiff("Surv(years, dead) ~ hazard", data=trial)  # text
rt.summary(rt.coxph("Surv(years, dead) ~ factor(hazard)", data=trial))  # text

ct = rt.ctree(
    "Surv(years, dead) ~ age + sex + edema + bili + albumin + protime", data=trial, minbucket=20
)  # text
rt.plot(ct, gp={"fontsize": 9})  # plot
print(ct[2])  # text
trial["dead"].groupby(rt.predict(ct, type="node")).sum()  # value

labs = rt.na_omit(trial[measures])
rt.set_seed(4)
rf = rt.randomForest(
    "log(bili) ~ .", data=labs, ntree=50, mtry=3, nodesize=10, importance=True
)  # text
rt.plot(rf.mse, type="l", xlab="Trees", ylab="Out-of-bag error")  # plot
rt.plot(np.log(labs["bili"]), rt.predict(rf), pch=20, xlab="Observed", ylab="Predicted")  # plot
rt.importance(rf)["%IncMSE"].sort_values(ascending=False)  # value
rt.partialPlot(rf, labs, "copper", rug=False, n_pt=20, main="")  # plot
rt.predict(rf, labs.iloc[:4], predict_all=True)["individual"]  # value

rt.set_seed(4)
cf = rt.cforest("log(bili) ~ .", data=labs, ntree=10)  # runs
rt.predict(cf, OOB=True).corr(np.log(labs["bili"]))  # value
...  # missing: partykit's varimp

rt.set_seed(4)
boost = rt.gbm(
    "log(bili) ~ .",
    data=labs,
    distribution="laplace",
    n_trees=100,
    train_fraction=0.75,
    interaction_depth=2,
)  # text
best = rt.gbm_perf(boost, method="test")  # value
rt.summary(boost, n_trees=best)  # value
rt.plot(boost, "chol", n_trees=best, lwd=2, col="blue")  # plot
rt.plot(boost, "copper", return_grid=True).head(6)  # value

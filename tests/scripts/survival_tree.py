"""Prognostic groups for the recurrence of breast cancer."""

import rtree as rt
from tests.scripts.compare import load

GBSG2 = load("GBSG2")

km = rt.survfit("Surv(time, cens) ~ horTh", data=GBSG2)  # text
rt.plot(km, lty=[1, 2], col=["black", "red"], xlab="Days", ylab="Free of recurrence")  # plot
rt.survdiff("Surv(time, cens) ~ horTh", data=GBSG2)  # text

rt.set_seed(1994)
rows = rt.sample(len(GBSG2), 480)  # value
train = GBSG2.iloc[rows - 1].copy()
test = GBSG2.drop(train.index)
fit = rt.rpart(
    "Surv(time, cens) ~ .", data=train, control=rt.rpart_control(minbucket=20, cp=0.005)
)  # text
rt.printcp(fit)  # text
rt.plotcp(fit)  # plot
print(rt.summary(fit, cp=0.03))  # text
fit.variable_importance  # value
pruned = rt.prune(fit, cp=0.02)  # text
rt.plot(pruned, uniform=True, branch=0.4, compress=True, margin=0.1)  # plot
rt.text(pruned, use_n=True)  # plot
rt.rpart_plot(pruned, extra=101)  # plot
rt.path_rpart(pruned, nodes=3)  # text
test["risk"] = rt.predict(pruned, newdata=test)  # value
rt.concordance("Surv(time, cens) ~ risk", data=test, reverse=True)  # text

train["leaf"] = pruned.where.astype("category")  # differs: node numbers, not frame rows
by_leaf = rt.survfit("Surv(time, cens) ~ leaf", data=train)  # differs: the labels
print(rt.summary(by_leaf, times=[365, 1095, 1825]))  # differs: the labels
rt.plot(by_leaf, col=range(1, 6), mark_time=True)  # plot
rt.survdiff("Surv(time, cens) ~ leaf", data=train)  # differs: the labels
party = rt.as_party(pruned)  # text
rt.plot(party)  # plot
rt.predict(party, newdata=test, type="node")  # value

del train["leaf"]
ct = rt.ctree("Surv(time, cens) ~ .", data=train)  # text
rt.plot(ct)  # plot
rt.width(ct)  # value
rt.depth(ct)  # value
rt.nodeids(ct, terminal=True)  # value
rt.sctest(ct, node=1)  # value
test["node"] = rt.predict(ct, newdata=test, type="node")  # value
rt.predict(ct, newdata=test, type="response")  # value
rt.table(rt.predict(ct, type="node"), train["cens"])  # value
rt.survdiff("Surv(time, cens) ~ node", data=test)  # text
loose = rt.ctree(
    "Surv(time, cens) ~ .",
    data=train,
    control=rt.ctree_control(alpha=0.2, minbucket=30, maxdepth=3),
)  # text
rt.plot(loose, gp={"fontsize": 8}, main="A looser tree")  # plot

cox = rt.coxph("Surv(time, cens) ~ horTh + pnodes + progrec + tsize", data=train)  # text
print(rt.summary(cox))  # text
test["lp"] = rt.predict(cox, newdata=test, type="lp")  # value
rt.concordance("Surv(time, cens) ~ lp", data=test, reverse=True).concordance  # value

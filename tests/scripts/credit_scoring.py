"""Scoring mortgage applications: a logit scorecard, and trees with priors and a loss matrix."""

import numpy as np

import rtree as rt
from tests.scripts.compare import load

HMDA = load("HMDA")
loans = HMDA
del loans["afam"]
loans["bad"] = np.where(loans["deny"] == "yes", 1, 0)
del loans["deny"]

rt.set_seed(567)
d = sorted(rt.sample(loans.index, len(loans) * 2 / 3))  # runs
train = loans.loc[d]
test = loans.drop(d)

logit = rt.glm("bad ~ .", family="binomial()", data=train)  # text
print(rt.summary(logit))  # text
probit = rt.glm(
    "bad ~ pirat + lvrat + chist + phist + insurance",
    family='binomial(link = "probit")',
    data=train,
)  # text
rt.AIC(logit, probit)  # value
test["score"] = rt.predict(logit, newdata=test, type="response")  # value
rt.table(actual=test["bad"], predicted=(test["score"] > 0.15).astype(int))  # value

pred = rt.prediction(test["score"], test["bad"])  # runs
perf = rt.performance(pred, "tpr", "fpr")  # runs
rt.plot(perf, colorize=True, main="ROC of the scorecard")  # plot
ks = max(perf.y_values[0] - perf.x_values[0])  # value
print(rt.ks_test(test["score"][test["bad"] == 1], test["score"][test["bad"] == 0]))  # text
gini = 2 * rt.performance(pred, measure="auc").y_values[0] - 1  # value
rt.plot(rt.performance(pred, "lift", "rpp"), main="Lift chart")  # plot
rt.plot(rt.performance(pred, "prec", "rec"))  # plot
cost = rt.performance(pred, "cost", cost_fp=1, cost_fn=5)  # runs
pred.cutoffs[0][cost.y_values[0].argmin()]  # value
rt.performance(pred, "prbe").y_values[0]  # value

rt.set_seed(345)
tree_prior = rt.rpart(
    "bad ~ .",
    method="class",
    data=train,
    parms={"prior": [0.7, 0.3]},
    control=rt.rpart_control(cp=0.001),
)  # text
rt.plotcp(tree_prior)  # plot
rt.printcp(tree_prior)  # text
best_cp = tree_prior.cptable.loc[tree_prior.cptable["xerror"].idxmin(), "CP"]  # value
ptree_prior = rt.prune(tree_prior, cp=best_cp)  # text
rt.prp(ptree_prior, extra=1)  # plot

rt.set_seed(345)
tree_loss = rt.rpart(
    "bad ~ .",
    method="class",
    data=train,
    parms={"loss": np.array([[0, 1], [5, 0]])},
    control=rt.rpart_control(cp=0.001),
)  # text
ptree_loss = rt.prune(tree_loss, cp=0.012)  # runs
print(ptree_loss)  # text
rt.plot(ptree_loss, uniform=True)  # plot
rt.text(ptree_loss, use_n=True, cex=0.7)  # plot
ptree_loss.variable_importance  # value
rt.rpart_rules(ptree_loss, cover=True, style="tall")  # differs: cuts keep more digits

confmat = rt.table(test["bad"], rt.predict(ptree_loss, newdata=test, type="class"))  # value
confmat.to_numpy().trace() / len(test)  # value
prob_prior = rt.predict(ptree_prior, newdata=test).iloc[:, 1]  # value
prob_loss = rt.predict(ptree_loss, newdata=test).iloc[:, 1]  # value
rt.plot(rt.performance(rt.prediction(prob_prior, test["bad"]), "tpr", "fpr"), col=2, lty=2)  # plot
rt.auc(test["bad"], prob_loss)  # value
rt.ci(rt.roc(test["bad"], prob_prior))  # value

"""Which households switch wells? Retention modelling with a logit, a tree and ROCR."""

import numpy as np
import pandas as pd

import rtree as rt
from tests.scripts.compare import load

Wells = load("Wells")
wells = Wells.head(1500)
print(rt.chisq_test(rt.table(wells["switch"], wells["association"])))  # text
print(rt.wilcox_test("arsenic ~ switch", data=wells))  # text
...  # missing: aov

rt.set_seed(123)
split = rt.sample_split(wells["switch"], SplitRatio=0.7)  # value
train = wells[split]
test = wells[~split]
scaler = rt.preProcess(train, method=["YeoJohnson", "center", "scale"])  # text
train = rt.predict(scaler, train)  # runs
test = rt.predict(scaler, test)  # runs

model_1 = rt.glm("switch ~ .^2", data=train, family="binomial")  # text
model_2 = rt.stepAIC(model_1, direction="both", trace=0)  # text
print(rt.summary(model_2))  # text
print(rt.Anova(model_2, type="III"))  # text
np.exp(rt.confint_default(model_2))  # value
rt.varImp(model_2)  # value
rt.pchisq(rt.deviance(model_2), rt.df_residual(model_2), lower_tail=False)  # value

prob = rt.predict(model_2, type="response", newdata=test)  # value
rt.summary(prob)  # value
guess = pd.Categorical(np.where(prob >= 0.55, "yes", "no"))
rt.sensitivity(guess, test["switch"], positive="yes")  # value
rt.posPredValue(guess, test["switch"], positive="yes")  # value
pred = rt.prediction(prob, test["switch"])  # runs
rt.plot(
    rt.performance(pred, "tpr", "fpr"), colorize=True, print_cutoffs_at=np.linspace(0.3, 0.8, 6)
)  # plot
max(rt.performance(pred, "acc").y_values[0])  # value

rt.set_seed(1)
tree = rt.rpart("switch ~ .", data=train, method="class", minbucket=25)  # text
tree_prob = rt.predict(tree, test).iloc[:, 1]  # value
print(rt.confusionMatrix(rt.table(rt.predict(tree, test, type="class"), test["switch"])))  # text
logit_roc = rt.roc(test["switch"], prob, ci=True)  # text
rt.ggroc({"logit": logit_roc, "tree": rt.roc(test["switch"], tree_prob)}, legacy_axes=True)  # plot
rt.coords(logit_roc, "best", ret="threshold")  # value

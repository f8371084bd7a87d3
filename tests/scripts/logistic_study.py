"""Married women's work in 1975: a logistic regression, with a tree beside it."""

import numpy as np
import pandas as pd

import rtree as rt
from tests.scripts.compare import load

Mroz = load("Mroz")
women = Mroz
print(rt.summary(women))  # text
tab = rt.xtabs("~ lfp + wc", data=women)  # value
print(rt.summary(tab))  # text
print(rt.chisq_test(women["lfp"], women["hc"]))  # text
print(rt.fisher_test(rt.table(women["lfp"], women["k5"])))  # text
print(rt.t_test("age ~ lfp", data=women))  # text
print(rt.wilcox_test("inc ~ lfp", data=women))  # text

null = rt.glm("lfp ~ 1", data=women, family="binomial")  # text
full = rt.glm("lfp ~ .", data=women, family='binomial(link = "logit")')  # text
print(rt.summary(full))  # text
print(rt.anova(full, test="Chisq"))  # text
print(rt.Anova(full))  # text
rt.vif(full)  # value
reduced = rt.step(full, direction="backward", trace=False)  # text
print(rt.formula(reduced))  # text
print(rt.anova(reduced, full, test="LRT"))  # text
print(rt.lrtest(null, reduced))  # text
print(rt.drop1(reduced, test="Chisq"))  # text
wider = rt.update(reduced, ". ~ . + wc:inc + I(age^2)")  # text
rt.BIC(reduced, wider)  # value
np.exp(pd.concat([rt.coef(reduced).rename("OR"), rt.confint(reduced)], axis=1))  # value
rt.coef(rt.summary(reduced))["Pr(>|z|)"]  # value
1 - float(rt.logLik(reduced) / rt.logLik(null))  # value
rt.pchisq(
    reduced.null_deviance - reduced.deviance,
    reduced.df_null - reduced.df_residual,
    lower_tail=False,
)  # value
rt.plot(reduced, which=4, id_n=5)  # plot
sum(abs(rt.rstandard(reduced)) > 2)  # value

typical = pd.DataFrame({"k5": range(4), "age": 40, "wc": "yes", "lwg": 1.1, "inc": 20})
link = rt.predict(reduced, typical, type="link", se_fit=True)  # runs
rt.plogis(link["fit"] - 1.96 * link["se_fit"])  # value

p = rt.fitted(reduced)  # value
print(
    rt.confusionMatrix(pd.Categorical(np.where(p > 0.5, "yes", "no")), women["lfp"], positive="yes")
)  # text
curve = rt.roc("lfp ~ p", data=women)  # text
rt.plot(curve, print_thres="best", print_auc=True, auc_polygon=True, grid=True)  # plot
rt.coords(curve, x="best", best_method="closest.topleft")  # value
rt.coords(curve, x=0.9, input="sensitivity", ret=["specificity", "sensitivity"])  # value

rt.set_seed(1)
tree = rt.rpart(
    "lfp ~ k5 + k618 + age + wc + hc + inc", data=women, method="class", cp=0.015
)  # text
rt.rpart_plot(tree, box_palette="RdGn", shadow_col="gray", nn=True)  # plot
np.mean(rt.predict(tree, type="class") == women["lfp"])  # value
print(rt.roc_test(curve, rt.roc(women["lfp"], rt.predict(tree)["yes"])))  # differs: paired

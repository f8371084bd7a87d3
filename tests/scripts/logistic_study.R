# Married women's work in 1975: a logistic regression, with a tree beside it.
library(car)
library(lmtest)
library(rpart)
library(rpart.plot)
library(caret)
library(pROC)

data(Mroz, package = "carData")
women <- Mroz
summary(women)  # text
tab <- xtabs(~ lfp + wc, data = women)  # value
summary(tab)  # text
chisq.test(women$lfp, women$hc)  # text
fisher.test(table(women$lfp, women$k5))  # text
t.test(age ~ lfp, data = women)  # text
wilcox.test(inc ~ lfp, data = women)  # text

null <- glm(lfp ~ 1, data = women, family = binomial)  # text
full <- glm(lfp ~ ., data = women, family = binomial(link = "logit"))  # text
summary(full)  # text
anova(full, test = "Chisq")  # text
Anova(full)  # text
vif(full)  # value
reduced <- step(full, direction = "backward", trace = FALSE)  # text
formula(reduced)  # text
anova(reduced, full, test = "LRT")  # text
lrtest(null, reduced)  # text
drop1(reduced, test = "Chisq")  # text
wider <- update(reduced, . ~ . + wc:inc + I(age^2))  # text
BIC(reduced, wider)  # value
exp(cbind(OR = coef(reduced), confint(reduced)))  # value
coef(summary(reduced))[, "Pr(>|z|)"]  # value
1 - as.numeric(logLik(reduced) / logLik(null))  # value
with(reduced, pchisq(null.deviance - deviance, df.null - df.residual, lower.tail = FALSE))  # value
plot(reduced, which = 4, id.n = 5)  # plot
sum(abs(rstandard(reduced)) > 2)  # value

typical <- data.frame(k5 = 0:3, age = 40, wc = "yes", lwg = 1.1, inc = 20)
link <- predict(reduced, typical, type = "link", se.fit = TRUE)  # runs
plogis(link$fit - 1.96 * link$se.fit)  # value

p <- fitted(reduced)  # value
confusionMatrix(factor(ifelse(p > 0.5, "yes", "no")), women$lfp, positive = "yes")  # text
curve <- roc(lfp ~ p, data = women)  # text
plot(curve, print.thres = "best", print.auc = TRUE, auc.polygon = TRUE, grid = TRUE)  # plot
coords(curve, x = "best", best.method = "closest.topleft")  # value
coords(curve, x = 0.9, input = "sensitivity", ret = c("specificity", "sensitivity"))  # value

set.seed(1)
tree <- rpart(lfp ~ k5 + k618 + age + wc + hc + inc, data = women, method = "class", cp = 0.015)  # text
rpart.plot(tree, box.palette = "RdGn", shadow.col = "gray", nn = TRUE)  # plot
mean(predict(tree, type = "class") == women$lfp)  # value
roc.test(curve, roc(women$lfp, predict(tree)[, "yes"]))  # text

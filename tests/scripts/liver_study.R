# A clinical paper on primary biliary cirrhosis: survival groups, and what predicts bilirubin.
library(survival)
library(rpart)
library(rpart.plot)
library(partykit)
library(randomForest)
library(gbm)
data(pbc, package = "survival")
trial <- pbc[1:312, c("time", "status", "age", "sex", "edema", "bili", "albumin", "protime", "copper", "chol", "stage")]
trial$dead <- as.numeric(trial$status == 2)
trial$years <- trial$time / 365.25

all <- survfit(Surv(years, dead) ~ 1, data = trial) # text
summary(all, times = c(1, 5, 10))$surv # value
plot(all, conf.int = TRUE, xlab = "Years", ylab = "Survival", main = "All patients") # plot
quantile(all, probs = 0.25)$quantile # value
cox <- coxph(Surv(years, dead) ~ age + edema + log(bili) + log(albumin) + log(protime), data = trial) # text
exp(coef(cox)) # value
exp(confint(cox)) # value
concordance(cox) # text
AIC(cox) # value

set.seed(312)
fit <- rpart(Surv(years, dead) ~ age + sex + edema + bili + albumin + protime + copper + chol, data = trial, method = "exp", xval = 10, minsplit = 30) # text
printcp(fit) # text
one.se <- min(fit$cptable[, "xerror"]) + fit$cptable[which.min(fit$cptable[, "xerror"]), "xstd"] # value
pruned <- prune(fit, cp = fit$cptable[fit$cptable[, "xerror"] <= one.se, "CP"][1]) # text
rpart.plot(pruned, type = 5, digits = 3, box.palette = "Reds") # plot
trial$hazard <- round(predict(pruned), 2) # value
groups <- survfit(Surv(years, dead) ~ hazard, data = trial) # text
plot(groups, col = 1:4, lwd = 2, fun = "event") # plot
survdiff(Surv(years, dead) ~ hazard, data = trial) # text
summary(coxph(Surv(years, dead) ~ factor(hazard), data = trial)) # text

ct <- ctree(Surv(years, dead) ~ age + sex + edema + bili + albumin + protime, data = trial, minbucket = 20) # text
plot(ct, gp = gpar(fontsize = 9)) # plot
print(ct[2]) # text
tapply(trial$dead, predict(ct, type = "node"), sum) # value

labs <- na.omit(trial[, c("bili", "age", "sex", "edema", "albumin", "protime", "copper", "chol", "stage")])
set.seed(4)
rf <- randomForest(log(bili) ~ ., data = labs, ntree = 50, mtry = 3, nodesize = 10, importance = TRUE) # text
plot(rf$mse, type = "l", xlab = "Trees", ylab = "Out-of-bag error") # plot
plot(log(labs$bili), predict(rf), pch = 20, xlab = "Observed", ylab = "Predicted") # plot
sort(importance(rf)[, "%IncMSE"], decreasing = TRUE) # value
partialPlot(rf, labs, "copper", rug = FALSE, n.pt = 20, main = "") # plot
predict(rf, labs[1:4, ], predict.all = TRUE)$individual # value

set.seed(4)
cf <- cforest(log(bili) ~ ., data = labs, ntree = 10) # runs
cor(predict(cf, OOB = TRUE), log(labs$bili), use = "complete.obs") # value
varimp(cf) # value

set.seed(4)
boost <- gbm(log(bili) ~ ., data = labs, distribution = "laplace", n.trees = 100, train.fraction = 0.75, interaction.depth = 2) # text
best <- gbm.perf(boost, method = "test") # value
summary(boost, n.trees = best) # value
plot(boost, "chol", n.trees = best, lwd = 2, col = "blue") # plot
head(plot(boost, "copper", return.grid = TRUE)) # value

# Scoring mortgage applications: a logit scorecard, and trees with priors and a loss matrix.
library(rpart)
library(rpart.plot)
library(ROCR)
library(pROC)

data(HMDA, package = "AER")
loans <- HMDA
loans$afam <- NULL
loans$bad <- ifelse(loans$deny == "yes", 1, 0)
loans$deny <- NULL

set.seed(567)
d <- sort(sample(nrow(loans), nrow(loans) * 2 / 3))  # runs
train <- loans[d, ]
test <- loans[-d, ]

logit <- glm(bad ~ ., family = binomial(), data = train)  # text
summary(logit)  # text
probit <- glm(bad ~ pirat + lvrat + chist + phist + insurance, family = binomial(link = "probit"), data = train)  # text
AIC(logit, probit)  # value
test$score <- predict(logit, newdata = test, type = "response")  # value
table(actual = test$bad, predicted = as.numeric(test$score > 0.15))  # value

pred <- prediction(test$score, test$bad)  # runs
perf <- performance(pred, "tpr", "fpr")  # runs
plot(perf, colorize = TRUE, main = "ROC of the scorecard")  # plot
ks <- max(attr(perf, "y.values")[[1]] - attr(perf, "x.values")[[1]])  # value
ks.test(test$score[test$bad == 1], test$score[test$bad == 0])  # text
gini <- 2 * performance(pred, measure = "auc")@y.values[[1]] - 1  # value
plot(performance(pred, "lift", "rpp"), main = "Lift chart")  # plot
plot(performance(pred, "prec", "rec"))  # plot
cost <- performance(pred, "cost", cost.fp = 1, cost.fn = 5)  # runs
pred@cutoffs[[1]][which.min(cost@y.values[[1]])]  # value
performance(pred, "prbe")@y.values[[1]]  # value

set.seed(345)
tree_prior <- rpart(bad ~ ., method = "class", data = train, parms = list(prior = c(0.7, 0.3)),
                    control = rpart.control(cp = 0.001))  # text
plotcp(tree_prior)  # plot
printcp(tree_prior)  # text
best_cp <- tree_prior$cptable[which.min(tree_prior$cptable[, "xerror"]), "CP"]  # value
ptree_prior <- prune(tree_prior, cp = best_cp)  # text
prp(ptree_prior, extra = 1)  # plot

set.seed(345)
tree_loss <- rpart(bad ~ ., method = "class", data = train,
                   parms = list(loss = matrix(c(0, 5, 1, 0), ncol = 2)),
                   control = rpart.control(cp = 0.001))  # text
ptree_loss <- prune(tree_loss, cp = 0.012)  # runs
ptree_loss  # text
plot(ptree_loss, uniform = TRUE)  # plot
text(ptree_loss, use.n = TRUE, cex = 0.7)  # plot
ptree_loss$variable.importance  # value
rpart.rules(ptree_loss, cover = TRUE, style = "tall")  # text

confmat <- table(test$bad, predict(ptree_loss, newdata = test, type = "class"))  # value
sum(diag(confmat)) / nrow(test)  # value
prob_prior <- predict(ptree_prior, newdata = test)[, 2]  # value
prob_loss <- predict(ptree_loss, newdata = test)[, 2]  # value
plot(performance(prediction(prob_prior, test$bad), "tpr", "fpr"), col = 2, lty = 2)  # plot
auc(test$bad, prob_loss)  # value
ci(roc(test$bad, prob_prior))  # value

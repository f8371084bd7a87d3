# House prices by a regression tree, bagging, a conditional tree and boosting.
library(rsample)
library(rpart)
library(rpart.plot)
library(ipred)
library(partykit)
library(gbm)
library(caret)
data(Sacramento, package = "modeldata")
homes <- as.data.frame(Sacramento)[, -(1:2)]

set.seed(123)
parts <- initial_split(homes, prop = 0.7) # runs
train <- training(parts) # value
test <- testing(parts) # value

line <- lm(price ~ ., data = train) # text
RMSE(predict(line, test), test$price) # value

m1 <- rpart(formula = price ~ ., data = train, method = "anova") # text
rpart.plot(m1, digits = 3) # plot
plotcp(m1) # plot
m1$cptable # value
rsq.rpart(m1) # text
summary(residuals(m1)) # value
m2 <- rpart(price ~ ., data = train, method = "anova", control = list(cp = 0, minsplit = 10, maxdepth = 8, xval = 10)) # text
m2$cptable[which.min(m2$cptable[, "xerror"]), c("CP", "xerror")] # value
m3 <- prune(m2, cp = m2$cptable[which.min(m2$cptable[, "xerror"]), "CP"]) # text
postResample(pred = predict(m3, newdata = test), obs = test$price) # value

set.seed(123)
bagged <- bagging(formula = price ~ ., data = train, coob = TRUE) # text
bagged$err # value
RMSE(predict(bagged, test), test$price) # value
deeper <- bagging(price ~ ., data = train, nbagg = 10, coob = TRUE, control = rpart.control(minsplit = 2, cp = 0)) # text
varImp(deeper) # value

ct <- ctree(price ~ ., data = train, control = ctree_control(mincriterion = 0.99, minsplit = 40)) # text
plot(ct, terminal_panel = node_boxplot) # plot
MAE(predict(ct, newdata = test), test$price) # value
tapply(train$price, predict(ct, type = "node"), mean) # value

set.seed(123)
boost <- gbm(formula = price ~ ., distribution = "gaussian", data = train, n.trees = 150, interaction.depth = 3, shrinkage = 0.05, cv.folds = 3, n.cores = 1, verbose = FALSE) # runs
print(boost) # text
sqrt(min(boost$cv.error)) # value
best <- gbm.perf(boost, method = "cv") # value
summary(boost, cBars = 5, method = relative.influence, las = 2) # value
summary(boost, n.trees = best, method = permutation.test.gbm, plotit = FALSE) # value
plot(boost, i.var = "sqft", n.trees = best) # plot
plot(boost, i.var = c("longitude", "latitude"), n.trees = best) # plot
interact.gbm(boost, train, i.var = c("sqft", "longitude"), n.trees = best) # value
pretty.gbm.tree(boost, i.tree = 1) # value
pred <- predict(boost, n.trees = best, test) # value
RMSE(pred, test$price) # value
R2(pred, test$price) # value

# Benign or malignant: a blog's comparison of single trees and ensembles.
library(caTools)
library(rpart)
library(rpart.plot)
library(partykit)
library(tree)
library(ipred)
library(randomForest)
library(gbm)
library(caret)
data(biopsy, package = "MASS")
cells <- na.omit(biopsy[, -1])

set.seed(88)
keep <- sample.split(cells$class, SplitRatio = 0.7) # value
train <- subset(cells, keep == TRUE)
test <- subset(cells, keep == FALSE)

cart <- rpart(class ~ ., data = train, method = "class", parms = list(split = "information"), minbucket = 3, cp = 0.001) # text
print(cart$cptable) # value
plotcp(cart, col = "red", lty = 3) # plot
small <- prune(cart, cp = 0.0125) # text
prp(small, type = 2, extra = 104, fallen.leaves = TRUE, main = "Decision tree") # plot
barplot(small$variable.importance, horiz = TRUE, las = 1) # plot
sum(small$frame$var == "<leaf>") # value
confusionMatrix(predict(small, test, type = "class"), test$class, positive = "malignant") # text
varImp(small) # value
plot(as.party(small), tp_args = list(id = FALSE)) # plot

ct <- ctree(class ~ ., data = train) # text
plot(ct, main = "Conditional inference tree", inner_panel = node_inner(ct, pval = FALSE, id = FALSE)) # plot
head(predict(ct, test, type = "prob")) # value
table(test$class, predict(ct, test), dnn = c("Actual", "Predicted")) # value

old <- tree(class ~ ., data = train, control = tree.control(nobs = nrow(train), mindev = 0.005)) # text
summary(old)$misclass # value
misclass.tree(old) # value
deviance(old) # value
plot(old, type = "uniform") # plot
text(old, cex = 0.7, all = TRUE) # plot
two <- tree(class ~ V2 + V6, data = train) # text
partition.tree(two) # plot

set.seed(88)
bag <- bagging(class ~ ., data = train, nbagg = 15, coob = TRUE) # text
predict(bag, test, type = "prob") # value

set.seed(88)
rf <- randomForest(class ~ ., data = train, ntree = 51, importance = TRUE, xtest = test[, -10], ytest = test$class, keep.forest = TRUE) # text
which.min(rf$err.rate[, 1]) # value
rf$test$confusion # value
plot(rf, col = c("black", "green", "red"), lty = 1) # plot
hist(treesize(rf), main = "Leaves per tree", col = "green") # plot
varImp(rf) # value
mean(predict(rf, test) != test$class) # value

train$bad <- as.numeric(train$class == "malignant")
set.seed(88)
boost <- gbm(bad ~ . - class, data = train, distribution = "bernoulli", n.trees = 120, shrinkage = 0.05, interaction.depth = 2, bag.fraction = 0.6) # text
best <- gbm.perf(boost, method = "OOB", plot.it = FALSE) # value
relative.influence(boost, n.trees = best, sort. = TRUE) # value
p <- predict(boost, test, n.trees = best, type = "response") # value
gbm.roc.area(as.numeric(test$class == "malignant"), p) # value
table(p > 0.5, test$class) # value

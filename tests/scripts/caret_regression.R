# Hourly wages in 1985: preprocessing, and four regressions compared with caret.
library(caret)
library(gbm)

data(CPS1985, package = "AER")
workers <- CPS1985
workers$wage <- log(workers$wage)

dummies <- dummyVars(wage ~ ., data = workers, fullRank = TRUE)  # text
x <- data.frame(predict(dummies, newdata = workers))  # value
nearZeroVar(x, names = TRUE)  # value
findCorrelation(cor(x), cutoff = 0.75, names = TRUE)  # value
findLinearCombos(x)$remove  # value
featurePlot(x = x[, c("education", "experience", "age")], y = workers$wage, plot = "scatter")  # plot

set.seed(100)
idx <- createDataPartition(workers$wage, p = 0.8, list = FALSE)  # runs
pp <- preProcess(x[idx, ], method = c("BoxCox", "center", "scale"))  # runs
pp  # text
trainX <- predict(pp, x[idx, ])  # value
testX <- predict(pp, x[-idx, ])  # value
trainY <- workers$wage[idx]
testY <- workers$wage[-idx]

ctrl <- trainControl(method = "repeatedcv", number = 3, repeats = 2)  # runs
set.seed(100)
lmFit <- train(x = trainX, y = trainY, method = "lm", trControl = ctrl)  # text
summary(lmFit)  # text
varImp(lmFit)  # text
set.seed(100)
pcaFit <- train(wage ~ ., data = workers[idx, ], method = "lm", preProcess = c("zv", "center", "scale", "pca"), trControl = ctrl)  # runs
pcaFit  # text

set.seed(100)
cartFit <- train(trainX, trainY, method = "rpart", tuneLength = 8, trControl = ctrl)  # runs
cartFit  # text
plot(cartFit, metric = "Rsquared")  # plot
set.seed(100)
rfFit <- train(trainX, trainY, method = "rf", tuneLength = 2, ntree = 25, trControl = ctrl)  # runs
rfFit$results  # value
plot(varImp(rfFit, scale = FALSE))  # plot
grid <- expand.grid(interaction.depth = c(1, 3), n.trees = c(25, 50), shrinkage = 0.1, n.minobsinnode = 10)  # value
set.seed(100)
gbmFit <- train(trainX, trainY, method = "gbm", tuneGrid = grid, trControl = ctrl, verbose = FALSE)  # runs
gbmFit  # text
plot(gbmFit)  # plot
summary(gbmFit, plotit = FALSE)  # value
min(gbmFit$results$RMSE)  # value

models <- list(LM = lmFit, CART = cartFit, RF = rfFit, GBM = gbmFit)
resamps <- resamples(models)  # runs
summary(resamps, metric = "RMSE")  # text
dotplot(resamps, scales = list(x = list(relation = "free")))  # plot
splom(resamps, metric = "RMSE")  # plot
summary(diff(resamps))  # text
compare_models(gbmFit, lmFit)  # text

predictions <- predict(models, newdata = testX)  # value
postResample(pred = predictions$GBM, obs = testY)  # value
RMSE(predict(rfFit, testX), testY)  # value
R2(predict(lmFit, testX), testY)  # value
summary(resid(lmFit))  # value
predictors(cartFit)  # value

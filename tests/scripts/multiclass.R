# Which party did people vote for? Three classes, with caret.
library(caret)
library(rpart.plot)
library(pROC)

data(BEPS, package = "carData")
voters <- BEPS[1:800, ]
levels(voters$vote) <- c("Con", "Lab", "Lib")
round(prop.table(table(voters$vote)) * 100, 1)  # value
featurePlot(x = voters[, c("age", "Europe")], y = voters$vote, plot = "box")  # plot

set.seed(11)
keep <- createDataPartition(voters$vote, p = 0.75, list = FALSE)  # runs
dataset <- voters[keep, ]
validation <- voters[-keep, ]
control <- trainControl(method = "cv", number = 3, classProbs = TRUE, savePredictions = "final")  # runs

set.seed(7)
fit.lda <- train(vote ~ ., data = dataset, method = "lda", metric = "Kappa", trControl = control)  # runs
fit.lda  # text
set.seed(7)
fit.cart <- train(vote ~ ., data = dataset, method = "rpart", metric = "Kappa", tuneLength = 5,
                  parms = list(split = "information"), trControl = control)  # text
prp(fit.cart$finalModel, box.palette = "Reds", tweak = 1.2)  # plot
set.seed(7)
fit.knn <- train(vote ~ ., data = dataset, method = "knn", metric = "Kappa", preProcess = "range",
                 tuneGrid = data.frame(k = c(11, 21)), trControl = control)  # text
plot(fit.knn)  # plot
set.seed(7)
fit.rf <- train(vote ~ ., data = dataset, method = "rf", metric = "Kappa", ntree = 31,
                tuneLength = 2, importance = TRUE, trControl = control)  # text
fit.rf$resample  # value
varImp(fit.rf)  # text
confusionMatrix(fit.rf, norm = "average")  # text

results <- resamples(list(cart = fit.cart, knn = fit.knn, rf = fit.rf))  # runs
summary(results)$statistics$Kappa  # value
dotplot(results)  # plot
parallelplot(results)  # plot
dotplot(diff(results))  # plot

predictions <- predict(fit.cart, validation)  # value
cm <- confusionMatrix(predictions, validation$vote)  # text
cm$overall["Accuracy"]  # value
mean(cm$byClass[, "Balanced Accuracy"])  # value
probs <- predict(fit.rf, validation, type = "prob")  # value
mnLogLoss(data.frame(obs = validation$vote, probs), lev = levels(validation$vote))  # value
auc(multiclass.roc(validation$vote, probs))  # value
auc(roc(validation$vote == "Lib", probs$Lib))  # value

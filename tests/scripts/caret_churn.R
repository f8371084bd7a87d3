# Who drops out of health insurance? A churn-style study with caret and pROC.
library(caret)
library(pROC)
library(rpart.plot)

data(HealthInsurance, package = "AER")
people <- HealthInsurance[1:1200, ]
people$Lapsed <- factor(ifelse(people$insurance == "no", "Yes", "No"))
people$insurance <- NULL
prop.table(table(people$Lapsed))  # value
nearZeroVar(people, saveMetrics = TRUE)  # value

set.seed(2019)
inTrain <- createDataPartition(y = people$Lapsed, p = 0.7, list = FALSE)  # runs
training <- people[inTrain, ]
testing <- people[-inTrain, ]

ctrl <- trainControl(method = "cv", number = 3, classProbs = TRUE,
                     summaryFunction = twoClassSummary, savePredictions = "final")  # runs

set.seed(7)
glm_fit <- train(Lapsed ~ ., data = training, method = "glm", family = "binomial",
                 metric = "ROC", trControl = ctrl)  # runs
glm_fit  # text
summary(glm_fit)  # text
exp(coef(glm_fit$finalModel))  # value

set.seed(7)
cart_fit <- train(Lapsed ~ ., data = training, method = "rpart", metric = "ROC",
                  tuneGrid = expand.grid(cp = seq(0, 0.02, by = 0.005)), trControl = ctrl)  # runs
cart_fit$bestTune  # value
plot(cart_fit)  # plot
rpart.plot(cart_fit$finalModel, type = 2, extra = 104)  # plot

set.seed(7)
rf_fit <- train(Lapsed ~ ., data = training, method = "rf", metric = "ROC", ntree = 40,
                tuneGrid = data.frame(.mtry = c(2, 4)), importance = TRUE, trControl = ctrl)  # runs
print(rf_fit)  # text
rf_fit$finalModel  # text
varImp(rf_fit)  # text
plot(varImp(rf_fit), top = 10, main = "Random forest")  # plot

set.seed(7)
gbm_fit <- train(Lapsed ~ ., data = training, method = "gbm", metric = "ROC", tuneLength = 2,
                 trControl = ctrl, verbose = FALSE)  # runs
gbm_fit$results  # value
ggplot(gbm_fit)  # plot

set.seed(7)
knn_fit <- train(Lapsed ~ ., data = training, method = "knn", metric = "ROC", tuneLength = 3,
                 preProcess = c("center", "scale"), trControl = ctrl)  # runs
knn_fit  # text

results <- resamples(list(GLM = glm_fit, CART = cart_fit, RF = rf_fit, GBM = gbm_fit, KNN = knn_fit))  # runs
summary(results)  # text
bwplot(results, layout = c(3, 1))  # plot
dotplot(results, metric = "ROC")  # plot
modelCor(results)  # value

glm_pred <- predict(glm_fit, newdata = testing)  # value
confusionMatrix(glm_pred, testing$Lapsed, positive = "Yes")  # text
rf_cm <- confusionMatrix(predict(rf_fit, testing), testing$Lapsed, positive = "Yes", mode = "everything")  # text
rf_cm$byClass[c("Precision", "Recall", "F1")]  # value
fourfoldplot(rf_cm$table)  # plot

glm_prob <- predict(glm_fit, testing, type = "prob")[, "Yes"]  # value
gbm_prob <- predict(gbm_fit, testing, type = "prob")$Yes  # value
glm_roc <- roc(response = testing$Lapsed, predictor = glm_prob)  # text
gbm_roc <- roc(testing$Lapsed, gbm_prob)  # text
plot(glm_roc, col = "blue", legacy.axes = TRUE, print.auc = TRUE)  # plot
lines(gbm_roc, col = "red")  # plot
auc(gbm_roc)  # value
roc.test(glm_roc, gbm_roc)  # text
coords(gbm_roc, "best", ret = c("threshold", "sensitivity", "specificity"))  # value

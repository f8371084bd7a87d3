# Few taxi riders leave no tip: sampling, weights and cutoffs for a rare class.
library(caret)
library(randomForest)
library(pROC)

data(taxi, package = "modeldata")
rides <- as.data.frame(taxi[1:2000, ])
rides$tip <- relevel(rides$tip, ref = "no")
table(rides$tip)  # value

set.seed(42)
index <- createDataPartition(rides$tip, p = 0.7, list = FALSE)  # runs
train_data <- rides[index, ]
test_data <- rides[-index, ]

set.seed(42)
down_train <- downSample(x = train_data[, -1], y = train_data$tip, yname = "tip")  # value
table(down_train$tip)  # value
up_train <- upSample(x = train_data[, -1], y = train_data$tip)  # value
table(up_train$Class)  # value

fiveStats <- function(...) c(twoClassSummary(...), defaultSummary(...))
ctrl <- trainControl(method = "cv", number = 3, classProbs = TRUE, summaryFunction = fiveStats,
                     savePredictions = TRUE)  # runs
set.seed(5627)
orig_fit <- train(tip ~ ., data = train_data, method = "gbm", tuneLength = 1, verbose = FALSE,
                  metric = "ROC", trControl = ctrl)  # text
getTrainPerf(orig_fit)  # value

model_weights <- ifelse(train_data$tip == "no", 0.5 / sum(train_data$tip == "no"), 0.5 / sum(train_data$tip == "yes"))
set.seed(5627)
weighted_fit <- train(tip ~ ., data = train_data, method = "gbm", tuneLength = 1, verbose = FALSE,
                      weights = model_weights, metric = "ROC", trControl = ctrl)  # text

ctrl$sampling <- "down"  # runs
set.seed(5627)
down_fit <- train(tip ~ ., data = train_data, method = "gbm", tuneLength = 1, verbose = FALSE,
                  metric = "ROC", trControl = ctrl)  # runs
down_fit  # text
confusionMatrix(down_fit)  # text

model_list <- list(original = orig_fit, weighted = weighted_fit, down = down_fit)
summary(resamples(model_list), metric = "ROC")  # text
test_roc <- function(model) roc(test_data$tip, predict(model, test_data, type = "prob")[, "no"], levels = c("yes", "no"))
sapply(lapply(model_list, test_roc), auc)  # value
ggroc(lapply(model_list, test_roc))  # plot

set.seed(5627)
pr_fit <- train(tip ~ ., data = train_data, method = "rpart", tuneLength = 3, metric = "AUC",
                trControl = trainControl(method = "cv", number = 3, classProbs = TRUE,
                                         summaryFunction = prSummary, sampling = "up"))  # runs
pr_fit$results  # value

n_rare <- sum(train_data$tip == "no")
set.seed(1)
balanced_rf <- randomForest(tip ~ ., data = train_data, ntree = 50, strata = train_data$tip, sampsize = c(n_rare, n_rare))  # runs
balanced_rf  # text
weighted_rf <- randomForest(tip ~ ., data = train_data, ntree = 50, classwt = c(no = 10, yes = 1))  # runs
weighted_rf$confusion  # value

rf_class <- predict(balanced_rf, test_data, cutoff = c(0.4, 0.6))  # value
confusionMatrix(rf_class, test_data$tip, mode = "prec_recall")  # text
precision(rf_class, test_data$tip)  # value
recall(rf_class, test_data$tip)  # value
F_meas(rf_class, test_data$tip)  # value
negPredValue(rf_class, test_data$tip)  # value

thresholder(orig_fit, threshold = seq(0.05, 0.2, by = 0.05), statistics = c("Sensitivity", "Specificity", "J"))  # value
scores <- data.frame(tip = test_data$tip, gbm = predict(orig_fit, test_data, type = "prob")$no,
                     rf = predict(balanced_rf, test_data, type = "prob")[, "no"])  # value
gains <- lift(tip ~ gbm + rf, data = scores)  # text
plot(gains, auto.key = TRUE)  # plot
calibration(tip ~ gbm + rf, data = scores, cuts = 5)$data  # value

# vignettes/churn.py in R, for timing as a whole process.
suppressMessages({library(randomForest); library(rpart); library(rpart.plot)})
data(mlc_churn, package = "modeldata")
churn <- as.data.frame(mlc_churn)[, !names(mlc_churn) %in% c("state", "area_code", "account_length")]
set.seed(1126)
ind <- sample(2, nrow(churn), replace = TRUE, prob = c(0.7, 0.3))
train <- churn[ind == 1, ]
test <- churn[ind == 2, ]

rf <- randomForest(churn ~ ., data = train, importance = TRUE)
print(rf)
print(table(predict(rf, test), test$churn))
print(importance(rf))
png("plot%d.png", 900, 500)
plot(rf)
varImpPlot(rf)

fit <- rpart(churn ~ ., data = train)
printcp(fit)
cp <- fit$cptable
best <- which.min(cp[, "xerror"])
rpart.plot(prune(fit, cp[which(cp[, "xerror"] <= cp[best, "xerror"] + cp[best, "xstd"])[1], "CP"]))

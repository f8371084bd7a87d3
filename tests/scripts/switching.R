# Which households switch wells? Retention modelling with a logit, a tree and ROCR.
library(caTools)
library(caret)
library(car)
library(rpart)
library(ROCR)
library(pROC)

data(Wells, package = "carData")
wells <- Wells[1:1500, ]
chisq.test(table(wells$switch, wells$association))  # text
wilcox.test(arsenic ~ switch, data = wells)  # text
summary(aov(distance ~ switch, data = wells))  # text

set.seed(123)
split <- sample.split(wells$switch, SplitRatio = 0.7)  # value
train <- subset(wells, split == TRUE)
test <- subset(wells, split == FALSE)
scaler <- preProcess(train, method = c("YeoJohnson", "center", "scale"))  # text
train <- predict(scaler, train)  # runs
test <- predict(scaler, test)  # runs

model_1 <- glm(switch ~ .^2, data = train, family = "binomial")  # text
model_2 <- MASS::stepAIC(model_1, direction = "both", trace = 0)  # text
summary(model_2)  # text
Anova(model_2, type = "III")  # text
exp(confint.default(model_2))  # value
varImp(model_2)  # value
pchisq(deviance(model_2), df.residual(model_2), lower.tail = FALSE)  # value

prob <- predict(model_2, type = "response", newdata = test)  # value
summary(prob)  # value
guess <- factor(ifelse(prob >= 0.55, "yes", "no"))
sensitivity(guess, test$switch, positive = "yes")  # value
posPredValue(guess, test$switch, positive = "yes")  # value
pred <- prediction(prob, test$switch)  # runs
plot(performance(pred, "tpr", "fpr"), colorize = TRUE, print.cutoffs.at = seq(0.3, 0.8, 0.1))  # plot
max(performance(pred, "acc")@y.values[[1]])  # value

set.seed(1)
tree <- rpart(switch ~ ., data = train, method = "class", minbucket = 25)  # text
tree_prob <- predict(tree, test)[, 2]  # value
confusionMatrix(table(predict(tree, test, type = "class"), test$switch))  # text
logit_roc <- roc(test$switch, prob, ci = TRUE)  # text
ggroc(list(logit = logit_roc, tree = roc(test$switch, tree_prob)), legacy.axes = TRUE)  # plot
coords(logit_roc, "best", ret = "threshold")  # value

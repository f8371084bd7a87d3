# A course's lab on trees: which stores sell many car seats, and what baseball players earn.
library(tree)
library(randomForest)
library(gbm)
data(Carseats, package = "ISLR2")
data(Hitters, package = "ISLR2")

stores <- Carseats
stores$Busy <- factor(ifelse(stores$Sales > 9, "Yes", "No"))
whole <- tree(Busy ~ . - Sales, stores) # text
summary(whole) # text
plot(whole) # plot
text(whole, pretty = 0) # plot

set.seed(14)
train <- sample(1:nrow(stores), 250) # value
held <- stores[-train, ]
grown <- tree(Busy ~ . - Sales, stores, subset = train) # text
guess <- predict(grown, held, type = "class") # value
table(guess, held$Busy) # value
mean(guess == held$Busy) # value

set.seed(5)
cv <- cv.tree(grown, FUN = prune.misclass) # runs
cv$size # value
cv$dev # value
cv$k # value
plot(cv$size, cv$dev, type = "b") # plot
small <- prune.misclass(grown, best = cv$size[which.min(cv$dev)]) # text
table(predict(small, held, type = "class"), held$Busy) # value

players <- na.omit(Hitters)
players$Salary <- log(players$Salary)
set.seed(8)
train <- sample(1:nrow(players), nrow(players) / 2) # value
actual <- players[-train, "Salary"]
pay <- tree(Salary ~ ., players, subset = train) # text
summary(pay) # text
cv.pay <- cv.tree(pay) # runs
plot(cv.pay) # plot
pay4 <- prune.tree(pay, best = 4) # text
mean((predict(pay4, newdata = players[-train, ]) - actual)^2) # value

set.seed(8)
bag <- randomForest(Salary ~ ., data = players, subset = train, mtry = 19, ntree = 50, importance = TRUE) # text
yhat <- predict(bag, newdata = players[-train, ]) # value
mean((yhat - actual)^2) # value
forest <- randomForest(Salary ~ ., data = players, subset = train, mtry = 5, ntree = 50, importance = TRUE) # text
mean((predict(forest, newdata = players[-train, ]) - actual)^2) # value
importance(forest) # value
varImpPlot(forest) # plot

set.seed(8)
boost <- gbm(Salary ~ ., data = players[train, ], distribution = "gaussian", n.trees = 200, interaction.depth = 4) # text
summary(boost) # value
plot(boost, i = "CAtBat") # plot
yhat <- predict(boost, newdata = players[-train, ], n.trees = 200) # value
mean((yhat - actual)^2) # value
slow <- gbm(Salary ~ ., data = players[train, ], distribution = "gaussian", n.trees = 200, interaction.depth = 2, shrinkage = 0.02, verbose = F) # text
staged <- predict(slow, newdata = players[-train, ], n.trees = seq(20, 200, by = 20)) # value
apply((staged - actual)^2, 2, mean) # value

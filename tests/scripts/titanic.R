# Who survived the Titanic: features from names and families, trees, and two kinds of forest.
library(rpart)
library(rpart.plot)
library(randomForest)
library(partykit)
fancyRpartPlot <- function(model, ...) rpart.plot(model, ...)  # Stands in for rattle's.
data(titanic_train, package = "titanic")
all <- titanic_train

prop.table(table(all$Sex, all$Survived), 1) # value
first <- rpart(Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked, data = all, method = "class") # text
plot(first) # plot
text(first) # plot
fancyRpartPlot(first) # plot
deep <- rpart(Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked, data = all, method = "class", control = rpart.control(minsplit = 2, cp = 0)) # text
mean(predict(deep, all, type = "class") == all$Survived) # value

all$Title <- sub(".*, ([^.]*)\\..*", "\\1", all$Name)
all$Title[!all$Title %in% c("Mr", "Mrs", "Miss", "Master")] <- "Rare"
all$Title <- factor(all$Title)
all$Family <- all$SibSp + all$Parch + 1
all$Deck <- factor(ifelse(all$Cabin == "", "U", substr(all$Cabin, 1, 1)))
all$Embarked[all$Embarked == ""] <- "S"
all$Embarked <- factor(all$Embarked)
all$Sex <- factor(all$Sex)
ages <- rpart(Age ~ Pclass + Sex + SibSp + Parch + Fare + Title, data = all[!is.na(all$Age), ], method = "anova") # text
all$Age[is.na(all$Age)] <- predict(ages, all[is.na(all$Age), ]) # value

set.seed(1912)
rows <- sample(nrow(all), 0.8 * nrow(all)) # value
train <- all[rows, ]
test <- all[-rows, ]
fit <- rpart(Survived ~ Pclass + Sex + Age + Fare + Embarked + Title + Family + Deck, data = train, method = "class", cp = 0.002) # text
printcp(fit) # text
plotcp(fit) # plot
summary(fit, cp = 0.05) # text
fit$variable.importance # value
best <- fit$cptable[which.min(fit$cptable[, "xerror"]), "CP"] # value
pruned <- prune(fit, cp = best) # text
rpart.plot(pruned, type = 4, extra = 104, box.palette = "RdGn", shadow.col = "gray", nn = TRUE) # plot
prp(pruned, type = 2, extra = 106, faclen = 0, fallen.leaves = TRUE, box.col = c("pink", "palegreen3")[pruned$frame$yval]) # plot
rpart.rules(pruned, style = "tall", cover = TRUE) # runs
plot(as.party(pruned)) # plot
guess <- predict(pruned, test, type = "class") # value
table(test$Survived, guess) # value
predict(pruned, test)[, 2] # value
rpart.predict(pruned, test[1:3, ], rules = TRUE) # runs

set.seed(415)
rf <- randomForest(as.factor(Survived) ~ Pclass + Sex + Age + Fare + Embarked + Title + Family + Deck, data = train, importance = TRUE, ntree = 60) # text
plot(rf, ylim = c(0, 0.4)) # plot
varImpPlot(rf, main = "What mattered", pch = 19, col = "navy") # plot
round(importance(rf)[, "MeanDecreaseGini"], 2) # value
rf$confusion # value
predict(rf, test, type = "prob") # value
table(predict(rf, test), test$Survived) # value

single <- ctree(as.factor(Survived) ~ Pclass + Sex + Age + Fare + Title + Family, data = train) # text
plot(single, type = "simple") # plot
table(predict(single, test), test$Survived) # value
set.seed(415)
cf <- cforest(as.factor(Survived) ~ Pclass + Sex + Age + Fare + Title + Family, data = train, ntree = 10, mtry = 3) # runs
predict(cf, test, type = "response") # value

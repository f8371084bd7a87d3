# Which carnivore left a scat, and how many bird species a forest plot holds.
library(randomForest)
data(scat, package = "modeldata")
data(birds, package = "TH.data")
scat <- as.data.frame(scat)[, -(2:3)]

set.seed(2015)
filled <- rfImpute(Species ~ ., data = scat, iter = 3, ntree = 40) # value
rough <- na.roughfix(scat) # value
quick <- randomForest(Species ~ ., data = scat, na.action = na.roughfix, ntree = 40) # text
complete <- randomForest(Species ~ ., data = scat, na.action = na.omit, ntree = 40) # text

set.seed(7)
tuned <- tuneRF(filled[, -1], filled$Species, ntreeTry = 40, stepFactor = 1.5, improve = 0.01, trace = TRUE, plot = TRUE) # value
m <- tuned[tuned[, 2] == min(tuned[, 2]), 1][1] # value
rf <- randomForest(Species ~ ., data = filled, mtry = m, ntree = 61, importance = TRUE, proximity = TRUE, do.trace = 20) # text
print(rf) # text
rf$err.rate[nrow(rf$err.rate), "OOB"] # value
plot(rf, main = "Error by number of trees", lwd = 2) # plot
head(rf$votes) # value
table(observed = filled$Species, oob = predict(rf)) # value
importance(rf, type = 1, scale = FALSE) # value
rf$importanceSD # value
varImpPlot(rf, sort = TRUE, n.var = 10, type = 1, cex = 0.8) # plot
varUsed(rf) # value
treesize(rf) # value
getTree(rf, 1, labelVar = TRUE) # value

partialPlot(rf, filled, d15N, "coyote") # plot
pd <- partialPlot(rf, pred.data = filled, x.var = "Mass", which.class = "gray_fox", plot = FALSE) # value
partialPlot(rf, filled, Mass, "bobcat", ylim = c(-2, 3), col = "red", lwd = 2) # plot
partialPlot(rf, filled, Mass, "coyote", add = TRUE, lty = 2) # plot
partialPlot(rf, filled, Location, "bobcat") # plot

rf$proximity # value
MDSplot(rf, filled$Species, pch = as.numeric(filled$Species), palette = c("black", "red", "blue")) # plot
mds <- cmdscale(1 - rf$proximity, k = 2, eig = TRUE) # runs
round(100 * mds$eig[1:2] / sum(mds$eig), 1) # value
odd <- outlier(rf) # value
plot(odd, type = "h") # plot
plot(margin(rf)) # plot
classCenter(filled[, c("Length", "Diameter", "Mass")], filled$Species, rf$proximity) # value

set.seed(3)
balanced <- randomForest(x = filled[, -1], y = filled$Species, ntree = 41, strata = filled$Species, sampsize = rep(20, 3)) # text
cv <- rfcv(filled[, -1], filled$Species, cv.fold = 3, step = 0.6, ntree = 21) # runs
cv$error.cv # value
with(cv, plot(n.var, error.cv, log = "x", type = "o")) # plot
groups <- randomForest(filled[, -1], ntree = 30) # runs
groups$proximity # value

set.seed(11)
rich <- randomForest(SG5 ~ GST + DBH + AOT + AFS + DWC + LOG, data = birds, ntree = 50, importance = TRUE) # text
tail(rich$rsq, 1) # value
sqrt(rich$mse[which.min(rich$mse)]) # value
cor(rich$predicted, birds$SG5) # value
partialPlot(rich, birds, GST, xlab = "Growing stock", ylab = "Species") # plot

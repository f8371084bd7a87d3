# The models and plots of rtree's report, as an analyst would script them. Needs `customers`.
set.seed(1)
held <- runif(nrow(customers)) < 0.3
fitting <- customers[!held, ]
holdout <- customers[held, ]
is_event <- holdout$churn == "yes"

logistic <- glm(I(churn == "yes") ~ ., binomial, fitting)
grown <- rpart(churn ~ ., fitting, cp = 0.001)
pruned <- prune(grown, grown$cptable[which.min(grown$cptable[, "xerror"]), "CP"])
woods <- randomForest(churn ~ ., fitting, importance = TRUE)
scores <- list(
  predict(logistic, holdout, type = "response"),
  predict(pruned, holdout)[, "yes"],
  predict(woods, holdout, type = "prob")[, "yes"]
)

svg(tempfile(), onefile = TRUE)
for (score in scores) {
  plot(roc(is_event, score, quiet = TRUE, ci = TRUE))
  plot(cumsum(is_event[order(-score)]), type = "l")
  tenth <- cut(rank(score), 10)
  plot(tapply(score, tenth, mean), tapply(is_event, tenth, mean))
  table(score > 0.5, is_event)
}
varImpPlot(woods)
for (driver in names(sort(-randomForest::importance(woods, type = 1)[, 1]))[1:4]) {
  do.call(partialPlot, list(woods, holdout, driver, n.pt = 20))
}
rpart.plot(pruned)
rpart.rules(pruned)
dev.off()

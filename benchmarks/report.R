# The models and plots of rtree's report, as an analyst would script them. Needs `customers`.
set.seed(1)
customers <- transform(customers, churn = factor(churn %in% c("yes", "TRUE")))
held <- runif(nrow(customers)) < 0.2
fitting <- customers[!held, ]
holdout <- customers[held, ]
is_event <- holdout$churn == "TRUE"
fold <- sample(rep_len(1:5, nrow(fitting)))
log_loss <- function(p) -colMeans(log(pmax(abs((fitting$churn == "FALSE") - cbind(p)), 1e-15)))
as_numbers <- function(rows) transform(rows, churn = as.numeric(churn == "TRUE"))

boosted <- function(rows, depth, n) {
  gbm::gbm(churn ~ ., "bernoulli", as_numbers(rows), n.trees = n, interaction.depth = depth, shrinkage = 0.03)
}
across_folds <- function(score) {
  parts <- lapply(1:5, \(k) cbind(score(fitting[fold != k, ], fitting[fold == k, ])))
  do.call(rbind, parts)[order(order(fold)), , drop = FALSE]
}
depths <- c(2, 6, 18)
curves <- sapply(depths, \(depth) log_loss(across_folds(
  \(train, test) predict(boosted(train, depth, 300), test, 1:30 * 10, type = "response")
)))
chosen <- arrayInd(which.min(curves), dim(curves))

learners <- list(
  tree = \(rows) {
    grown <- rpart(churn ~ ., rows, cp = 0.001, xval = 5)
    prune(grown, grown$cptable[which.min(grown$cptable[, "xerror"]), "CP"])
  },
  glm = \(rows) glm(churn ~ ., binomial, rows),
  gbm = \(rows) boosted(rows, depths[chosen[2]], 10 * chosen[1]),
  forest = \(rows, ntree = 500) randomForest(churn ~ ., rows, ntree = ntree)
)
chances <- function(fit, rows) {
  if (inherits(fit, c("glm", "gbm"))) return(suppressMessages(predict(fit, rows, type = "response")))
  predict(fit, rows, type = "prob")[, "TRUE"]
}
in_folds <- modifyList(learners, list(forest = \(rows) learners$forest(rows, 150)))
links <- function(p) data.frame(link = qlogis(0.005 + 0.99 * c(p)))
maps <- lapply(in_folds, \(learner) {
  held_out <- across_folds(\(train, test) chances(learner(train), test))
  glm(fitting$churn ~ link, binomial, links(held_out))
})
best <- names(which.min(sapply(maps, deviance)))
fits <- lapply(learners, \(learner) learner(fitting))
scores <- Map(\(fit, map) predict(map, links(chances(fit, holdout)), type = "response"), fits, maps)
area <- function(fit, rows) auc(is_event, chances(fit, rows), quiet = TRUE)

svg(tempfile(), onefile = TRUE)
for (score in scores) {
  plot(roc(is_event, score, quiet = TRUE, ci = TRUE))
  plot(cumsum(is_event[order(-score)]), type = "l")
  tenth <- cut(rank(score), 10)
  plot(tapply(score, tenth, mean), tapply(is_event, tenth, mean))
  table(score > 0.5, is_event)
}
shuffled <- sapply(setdiff(names(holdout), "churn"), \(name) {
  mean(replicate(3, area(fits[[best]], replace(holdout, name, sample(holdout[[name]])))))
})
drivers <- names(sort(shuffled))
for (driver in drivers[1:6]) {
  grid <- sort(unique(holdout[[driver]]))
  grid <- grid[unique(round(seq(1, length(grid), length.out = 20)))]
  plot(grid, sapply(grid, \(value) mean(chances(fits[[best]], replace(head(holdout, 300), driver, value)))))
}
rpart.plot(fits$tree, roundint = FALSE)
rpart.rules(fits$tree, roundint = FALSE)
dev.off()

without_top_driver <- area(learners[[best]](fitting[names(fitting) != drivers[1]]), holdout)
model <- learners[[best]](customers)

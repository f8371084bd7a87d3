# R's side of cforest_cases.py.

source("tests/models/conditional/reference/describe.R")

run_case <- function(case) {
  data <- without_logicals(case$data)
  control <- do.call(ctree_control, c(case$control, majority = TRUE))
  arguments <- c(list(y ~ ., data, control = control), case$options)
  arguments$weights <- case$weights
  set.seed(case$seed)
  fit <- do.call(cforest, arguments)
  after <- runif(1)
  type <- if (is.factor(data$y)) "prob" else "response"
  describe_tree <- function(root) {
    unname(nodeapply(root, nodeids(root), function(node) describe_node(node, fit)))
  }
  list(
    samples = lapply(fit$weights, I), trees = lapply(fit$nodes, describe_tree), after = after,
    predicted = I(unname(predict(fit, data, type = type))),
    out_of_bag = I(unname(predict(fit, OOB = TRUE, type = type)))
  )
}

# Fit a case with partykit's ctree, and describe the tree. Surv responses need coin.

suppressMessages({library(partykit); library(survival)})

# R refuses logical predictors.
without_logicals <- function(data) {
  data[] <- lapply(data, function(column) if (is.logical(column)) as.numeric(column) else column)
  data
}

fit_case <- function(case, data) {
  data <- without_logicals(data)
  # With majority = TRUE, missing values cost R no draws.
  control <- do.call(ctree_control, c(case$control, majority = TRUE))
  arguments <- list(as.formula(case$formula, env = globalenv()), data, control = control)
  arguments$weights <- case$weights
  do.call(ctree, arguments)
}

describe_node <- function(node, fit) {
  tests <- info_node(node)$criterion
  tests <- if (!is.null(tests)) tests[, !is.na(tests["statistic", ]), drop = FALSE]
  split <- split_node(node)
  column <- if (!is.null(split)) fit$data[[varid_split(split)]]
  list(
    tested = I(as.character(colnames(tests))),
    statistic = I(as.numeric(tests["statistic", ])),
    p_value = I(as.numeric(tests["p.value", ])),
    variable = if (!is.null(split)) names(fit$data)[varid_split(split)],
    cut = if (is.ordered(column)) levels(column)[breaks_split(split)] else if (is.numeric(column)) breaks_split(split),
    second = if (is.factor(column) && !is.ordered(column)) I(levels(column)[which(index_split(split) == 2)])
  )
}

describe_fit <- function(fit) {
  where <- predict(fit, type = "node")
  first_rows <- match(nodeids(fit, terminal = TRUE), where)
  predicted <- unname(predict(fit)[first_rows])
  list(
    nodes = unname(nodeapply(fit, nodeids(fit), function(node) describe_node(node, fit))),
    where = I(unname(where)),
    predicted = I(if (is.factor(predicted)) as.character(predicted) else predicted),
    print = I(capture.output(print(fit)))
  )
}

# R's side of tree_cases.py.

library(tree)

describe_splits <- function(fit) {
  frame <- fit$frame
  left <- if (nrow(frame) > 1) unname(frame$splits[, "cutleft"]) else ""
  as.list(setNames(paste0(frame$var, left), rownames(frame)))
}

describe_sequence <- function(sequence) lapply(sequence[c("size", "dev", "k")], I)

describe_case <- function(case) {
  # R sets too little memory aside for some trees, and overruns it, unless `nobs` is overstated.
  # By name, or the summary would quote the function's source as its call.
  grow <- function(data, weights, control) do.call("tree", list(
    y ~ ., data, weights = weights, model = TRUE,
    control = do.call(tree.control, c(nobs = 1e4, control))
  ))
  fit <- grow(case$data, case$weights, case$control)
  frame <- fit$frame
  answer <- list(
    splits = list(describe_splits(fit)), n = I(frame$n), dev = I(frame$dev),
    yval = I(if (is.factor(frame$yval)) as.character(frame$yval) else frame$yval),
    print = I(capture.output(print(fit)))
  )
  if (nrow(frame) == 1) return(answer)
  attempt <- function(value) tryCatch(value, error = function(problem) NULL)
  kept <- complete.cases(case$data)
  fold <- function(k) describe_splits(grow(
    case$data[kept, ][case$folds != k, ], case$weights[kept][case$folds != k], list()
  ))
  answer$splits <- c(answer$splits, lapply(unique(case$folds), function(k) attempt(fold(k))))
  answer$summary <- I(capture.output(print(summary(fit))))
  answer$predicted <- attempt(I(unname(predict(fit, case$newdata))))
  answer$sequence <- attempt(describe_sequence(prune.tree(fit, method = case$method)))
  answer$scored <- attempt(describe_sequence(prune.tree(fit, newdata = case$newdata, method = case$method)))
  answer$cv <- attempt(describe_sequence(do.call(cv.tree, list(fit, case$folds, method = case$method))))
  answer
}

# cv.tree can overrun its memory too, so each case has a process of its own.
run_case <- function(case) {
  answer <- parallel::mccollect(parallel::mcparallel(describe_case(case)))[[1]]
  if (is.null(answer)) stop("R crashed")
  if (inherits(answer, "try-error")) stop(attr(answer, "condition"))
  answer
}

# All that is compared of an rpart fit. comparison.py reads the result.

library(rpart)
library(survival)

printed <- function(expression) I(capture.output(invisible(expression)))
columns <- function(table) lapply(as.data.frame(table), function(column) I(unname(column)))

# A case has a formula, a seed, and lists `control` and `parms`; perhaps also weights and costs.
fit_case <- function(case, data) {
  arguments <- list(as.formula(case$formula), data, control = do.call(rpart.control, case$control))
  for (name in c("weights", "method", "parms", "cost")) arguments[[name]] <- case[[name]]
  set.seed(case$seed)
  do.call(rpart, arguments)
}

describe_tree <- function(fit) {
  numbers <- as.integer(rownames(fit$frame))
  list(
    nodes = I(numbers),
    frame = columns(fit$frame[1:8]),
    yval2 = unname(fit$frame$yval2),
    split_names = I(as.character(rownames(fit$splits))),
    splits = if (length(fit$splits)) columns(`rownames<-`(fit$splits, NULL)),
    csplit = fit$csplit,
    cptable = unname(fit$cptable),
    where = I(numbers[fit$where]),
    importance_names = I(as.character(names(fit$variable.importance))),
    importance = I(as.numeric(fit$variable.importance))
  )
}

describe_fit <- function(fit, case, newdata) {
  is_split <- nrow(fit$frame) > 1
  # xpred must directly follow the fit: it reads the size of the last cp table from C.
  # Without surrogates, its result changes from one call to the next.
  can_xpred <- is_split && fit$control$maxsurrogate > 0
  xpred <- if (can_xpred && isTRUE(case$xpred)) unname(xpred.rpart(fit, xval = 3))
  fit$call <- quote(rpart())
  cp <- fit$cptable[ceiling(nrow(fit$cptable) / 2), "CP"]
  list(
    tree = describe_tree(fit),
    xpred = xpred,
    predicted = I(unname(predict(fit, newdata, type = "vector"))),
    prune_cp = cp,
    pruned = if (is_split && is.finite(cp)) describe_tree(prune(fit, cp)),
    print = if (isTRUE(case$text)) printed(print(fit)),
    printcp = if (isTRUE(case$text)) printed(printcp(fit)),
    summary = if (isTRUE(case$text)) tryCatch(printed(summary(fit)), error = function(problem) NULL)
  )
}

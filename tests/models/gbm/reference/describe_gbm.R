# Fits gbm and lists its numbers as describe_gbm.py does. The options have Python's names.
suppressMessages(library(gbm))

describe_gbm <- function(data, formula, options, seed) {
  data[] <- lapply(data, function(own) if (is.logical(own)) as.numeric(own) else own)
  more <- options$n_new_trees
  options$n_new_trees <- NULL
  names(options) <- gsub("_", ".", names(options))
  set.seed(seed)
  capture.output(fit <- do.call(gbm, c(list(as.formula(formula), data = data), options)))
  if (!is.null(more)) fit <- gbm.more(fit, more, verbose = FALSE)
  quietly <- function(value) tryCatch(suppressMessages(value), error = function(problem) NULL)
  grid <- function(variables) {
    effects <- plot(fit, variables, continuous.resolution = 7, return.grid = TRUE)
    data.matrix(effects[-seq_along(variables)])
  }
  trees <- do.call(rbind, lapply(seq_along(fit$trees), pretty.gbm.tree, object = fit))
  parts <- list(
    next_draw = runif(1), initF = fit$initF, fit = fit$fit,
    train_error = fit$train.error, valid_error = fit$valid.error, oobag_improve = fit$oobag.improve,
    cv_error = fit$cv.error, cv_fitted = fit$cv.fitted,
    splits = data.matrix(trees[1:7]), node_predictions = trees$Prediction,
    link = predict(fit, data, fit$n.trees),
    response = predict(fit, data, c(1, fit$n.trees), type = "response"),
    # R crashes if it is to choose the number of trees by errors that are all NaN.
    default = if (fit$train.fraction == 1 || !all(is.na(fit$valid.error))) quietly(predict(fit, data)),
    influence = relative.influence(fit, fit$n.trees),
    best = quietly(gbm.perf(fit, plot.it = FALSE)),
    best_oob = quietly(gbm.perf(fit, plot.it = FALSE, method = "OOB")),
    effect = quietly(grid(1)), pair_effect = if (length(fit$var.names) > 1) quietly(grid(2:1))
  )
  lapply(Filter(length, parts), function(own) I(as.vector(own)))
}

# Fits a forest and lists its numbers, as describe_forest.py does in Python.
suppressMessages(library(randomForest))

# `options` are randomForest's arguments with underscores for dots, and these:
#   response  the name of a column of `frame`; none for an unsupervised forest
#   n_test    this many last rows become xtest and, unless `unlabelled` is set, ytest
fit_forest <- function(frame, options) {
  arguments <- options[setdiff(names(options), c("response", "n_test", "unlabelled"))]
  names(arguments) <- gsub("_", ".", names(arguments))
  arguments <- lapply(arguments, unlist)
  is_test <- seq_len(nrow(frame)) > nrow(frame) - max(0, options[["n_test"]])
  predictors <- setdiff(names(frame), options[["response"]])
  arguments$x <- frame[!is_test, predictors, drop = FALSE]
  if (any(is_test)) arguments$xtest <- frame[is_test, predictors, drop = FALSE]
  if (!is.null(options[["response"]])) {
    y <- frame[[options[["response"]]]]
    arguments$y <- y[!is_test]
    if (any(is_test) && is.null(options[["unlabelled"]])) arguments$ytest <- y[is_test]
  }
  if (!is.null(arguments[["strata"]])) arguments$strata <- factor(arguments$strata)
  suppressWarnings(do.call(randomForest, arguments))
}

# Moving each column round by its number takes rows to nodes that never saw their levels.
mix_rows <- function(frame) {
  rows <- seq_len(nrow(frame)) - 1
  frame[] <- Map(function(column, by) column[(rows + by) %% nrow(frame) + 1], frame, seq_along(frame))
  frame
}

# With `corrected`, also lists the results in which rtree differs from R on purpose.
describe_forest <- function(frame, options, seed, corrected = FALSE) {
  set.seed(seed)
  fit <- fit_forest(frame, options)
  next_draw <- runif(1)
  is_regression <- fit$type == "regression"
  shown <- c("predicted", "err.rate", "mse", "rsq", "votes", "oob.times", "importance",
             "importanceSD", "localImportance", "proximity", "inbag", "confusion",
             if (corrected) "coefs")
  shown_of_test <- c("predicted", "err.rate", "mse", "votes",
                     if (corrected || !is_regression) "proximity",
                     if (corrected) c("rsq", "confusion"))
  test <- unclass(fit$test)[shown_of_test]
  if (!is.null(test)) names(test) <- paste0("test_", shown_of_test)
  parts <- c(list(next_draw = next_draw), unclass(fit)[shown], test)
  if (!is.null(fit$forest)) {
    parts$treesize <- treesize(fit)
    # getTree() fails on a tree without splits.
    if (parts$treesize[1] > 1) parts$first_tree <- getTree(fit, 1)
    if (parts$treesize[fit$ntree] > 1) parts$last_tree <- getTree(fit, fit$ntree)
    if (corrected && !is_regression) parts$classes <- predict(fit, mix_rows(frame))
    if (corrected || is.null(fit$coefs)) {
      type <- if (is_regression) "response" else "prob"
      parts$predictions <- predict(fit, mix_rows(frame), type = type)
    }
  }
  parts <- Filter(length, parts)
  names(parts) <- gsub(".", "_", names(parts), fixed = TRUE)
  lapply(parts, function(part) I(as.numeric(part)))
}

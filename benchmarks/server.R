# Evaluates each line of standard input, and answers with the seconds it took and its value.
suppressMessages({
  library(rpart); library(rpart.plot); library(randomForest); library(ranger)
  library(survival); library(ipred); library(pROC)
})
pdf(NULL)

read_frame <- function(path, n_rows, levels, ordered) {
  file <- file(path, "rb")
  on.exit(close(file))
  list2DF(Map(function(labels, is_ordered) {
    values <- readBin(file, "double", n_rows)
    values[is.nan(values)] <- NA
    if (length(labels)) factor(values, seq_along(labels) - 1, labels, ordered = is_ordered) else values
  }, levels, ordered))
}

write_frame <- function(frame, path) {
  describe <- function(column) {
    list(values = as.numeric(column), levels = I(as.character(levels(column))), ordered = is.ordered(column))
  }
  jsonlite::write_json(lapply(frame, describe), path, digits = NA, na = "null", auto_unbox = TRUE)
}

test_error <- function(predicted, actual) {
  if (is.factor(actual)) mean(as.character(predicted) != actual) else sqrt(mean((predicted - actual)^2))
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  code <- str2expression(line)
  sink(nullfile())
  start <- Sys.time()
  value <- eval(code, globalenv())
  elapsed <- as.numeric(Sys.time() - start, units = "secs")
  sink()
  cat(elapsed, if (is.atomic(value) && length(value) == 1) value else "", "\n")
  flush(stdout())
}

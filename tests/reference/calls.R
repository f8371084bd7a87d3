# Records R's answers beside the Python calls that must give them. calls.py reads them.

source("tests/reference/datasets.R")
options(warn = -1)
CALLS <- list()

py <- function(x) {
  if (is.matrix(x)) return(sprintf("[%s]", paste(apply(x, 1, py), collapse = ",")))
  cells <- if (is.numeric(x)) sprintf("%.15g", x) else sprintf("'%s'", x)
  sprintf("[%s]", paste(cells, collapse = ","))
}

keep <- function(entry) CALLS[[length(CALLS) + 1]] <<- entry

# The values, column by column.
gives <- function(python, value) {
  cells <- function(x) if (is.list(x)) do.call(c, lapply(unname(as.list(x)), cells))
                       else as.list(if (is.factor(x) || is.character(x)) as.character(x) else as.numeric(x))
  keep(list(python = python, values = as.list(cells(value))))
}

# The printed words, without the lines that match `but`.
prints <- function(python, value, but = "^data:|^Call|^<env") {
  keep(list(python = python, text = paste(capture.output(print(value)), collapse = "\n"), but = but))
}

save_calls <- function(path) {
  file <- gzfile(path, "w", compression = 9)
  on.exit(close(file))
  writeLines(jsonlite::toJSON(CALLS, digits = I(12), na = "null", auto_unbox = TRUE), file)
}

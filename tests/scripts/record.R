# Runs analyses and records what their marked statements give. See README.md.
#
#   Rscript tests/scripts/record.R NAME...

source("tests/reference/datasets.R")
FOLDER <- "tests/scripts"
KEPT <- 60  # Of a longer result: this many entries, evenly spread, and a sum over all.

write_json <- function(content, path, digits) {
  file <- gzfile(file.path(FOLDER, path), "w", compression = 9)
  on.exit(close(file))
  writeLines(jsonlite::toJSON(content, digits = I(digits), na = "null", auto_unbox = TRUE), file)
}

# Stands in for data(), and leaves a copy for the port.
export_data <- function(name, package) {
  name <- as.character(substitute(name))
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  frame <- if (exists(name, found, inherits = FALSE)) found[[name]] else getExportedValue(package, name)
  write_json(describe_frame(as.data.frame(frame)), paste0("data/", name, ".json.gz"), 17)
  assign(name, frame, parent.frame())
}

describe_values <- function(value) {
  if (is.list(value)) return(do.call(c, lapply(unname(as.list(value)), describe_values)))
  if (is.factor(value)) value <- as.character(value)
  as.list(if (is.character(value)) as.vector(value) else as.numeric(value))
}

shorten <- function(values) {
  n <- length(values)
  at <- if (n > KEPT) floor((seq_len(KEPT) - 1) * (n - 1) / (KEPT - 1)) + 1 else seq_len(n)
  size <- vapply(values, function(v) if (is.na(v)) 0 else if (is.character(v)) sum(utf8ToInt(v)) else abs(v), 0)
  list(n = n, some = values[at], sum = sum((size * seq_len(n))[is.finite(size)]))
}

record <- function(name) {
  path <- file.path(FOLDER, paste0(name, ".R"))
  lines <- readLines(path)
  statements <- parse(path, keep.source = TRUE)
  scope <- globalenv()  # Where cv.tree and its like look for the data.
  scope$data <- export_data
  results <- list()
  for (i in seq_along(statements)) {
    last <- lines[attr(statements, "srcref")[[i]][3]]
    kind <- regmatches(last, regexec("# (value|text|plot|runs)$", last))[[1]][2]
    text <- capture.output({
      result <- withVisible(eval(statements[[i]], scope))
      if (result$visible) print(result$value)
    })
    if (is.na(kind)) next
    if (kind == "text" && !length(text)) text <- capture.output(print(result$value))
    entry <- list(kind = kind, line = attr(statements, "srcref")[[i]][1])
    if (kind == "text") entry$text <- paste(text, collapse = "\n")
    if (kind == "value") entry$values <- shorten(describe_values(result$value))
    results[[length(results) + 1]] <- entry
  }
  write_json(results, paste0("recorded/", name, ".json.gz"), 12)
}

pdf(Sys.getenv("PLOTS", nullfile()))
for (name in commandArgs(TRUE)) record(name)

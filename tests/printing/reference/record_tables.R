# Records how R prints matrices and vectors.
# From the project's root: Rscript tests/text/reference/record_tables.R
set.seed(1)
labels <- function(n) make.unique(replicate(n, paste(sample(c(letters, "男"), sample(14, 1), TRUE), collapse = "")))
numbers <- function(n) signif(rnorm(n) * 10^sample(-2:4, n, TRUE), sample(5, 1))
shown <- function(...) paste(capture.output(print(...)), collapse = "\n")

random <- lapply(c(1, 2, 5, 8, 11, 14, 17), function(n) matrix(numbers(2 * n), 2, dimnames = list(labels(2), labels(n))))
# Lines of just under, exactly and just over 80 columns.
full <- lapply(35:40, function(n) matrix(1:4, 2, dimnames = list(c("r", strrep("r", n %% 2 + 1)), strrep(c("a", "b"), n))))

cases <- lapply(c(random, full), function(values) {
  titled <- values
  names(dimnames(titled)) <- c("actual class", "predicted")
  list(
    values = unname(values), rows = rownames(values), columns = I(colnames(values)),
    matrix = shown(values, digits = 5), titled = shown(titled),
    vector = shown(setNames(values[1, ], colnames(values))),
    characters = shown(colnames(values), quote = FALSE)
  )
})
writeLines(jsonlite::toJSON(cases, digits = I(15), auto_unbox = TRUE), "tests/text/reference/tables.json")

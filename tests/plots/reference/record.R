# Records the labels of rpart.plot's prp() and of rpart's text(), for test_tree_against_r.py.
# Run from the project's root: Rscript tests/plots/reference/record.R

suppressMessages({
  library(rpart.plot)
  library(survival)
})
source("tests/reference/datasets.R")
pdf(NULL)

FITS <- list(
  two = list("kyphosis", "Kyphosis ~ ."),
  three = list("iris", "Species ~ ."),
  five = list("cu.summary", "Reliability ~ ."),
  prior = list("kyphosis", "Kyphosis ~ .", parms = list(prior = c(0.65, 0.35))),
  loss = list("kyphosis", "Kyphosis ~ .", parms = list(loss = matrix(c(0, 4, 1, 0), 2))),
  price = list("cu.summary", "Price ~ ."),
  small = list("mtcars", "I((mpg - 20) / 5000) ~ wt + hp", minsplit = 8),
  poisson = list("stagec", "cbind(pgtime, pgstat) ~ age + g2 + grade", method = "poisson"),
  exp = list("stagec", "Surv(pgtime, pgstat) ~ age + g2 + grade")
)

node_labels <- function(fit) {
  extras <- switch(fit$method, class = 0:11, anova = 0:1, 0:2)
  calls <- rbind(
    expand.grid(extra = c(extras, extras + 100), under = c(FALSE, TRUE), digits = 2),
    expand.grid(extra = intersect(extras, c(1, 4, 6)) + 100, under = FALSE, digits = c(0, 1, 3, 4))
  )
  if (fit$method != "anova") calls <- rbind(calls, list(101, FALSE, -3))
  lapply(seq_len(nrow(calls)), function(at) {
    call <- as.list(calls[at, ])
    drawn <- suppressWarnings(do.call(prp, c(list(fit, type = 1, varlen = 0), call)))
    list(call = call, labels = drawn$labs)
  })
}

split_labels <- function(fit) {
  calls <- list(list(faclen = 3), list(faclen = 1), list(faclen = -3, varlen = 3))
  lapply(calls, function(call) {
    keep <- function(x, labs, digits, varlen, faclen) labels <<- labs
    labels <- NULL
    do.call(prp, c(list(fit, digits = 6, split.fun = keep), call))
    is_left <- as.integer(rownames(fit$frame)) %% 2 == 0
    list(call = call, labels = labels[is_left])
  })
}

text_labels <- function(fit) {
  calls <- list(list(use.n = TRUE, all = TRUE), list(pretty = 0, digits = 3), list(pretty = TRUE))
  lapply(calls, function(call) {
    labels <- NULL
    plot(fit)
    do.call(text, c(list(fit, FUN = function(x, y, text, ...) labels <<- c(labels, text)), call))
    list(call = call, labels = labels[!is.na(labels)])
  })
}

recorded <- lapply(FITS, function(case) {
  data <- load_dataset(case[[1]])
  fit <- do.call(rpart, c(list(as.formula(case[[2]]), data, xval = 0, model = TRUE), case[-(1:2)]))
  list(
    data = case[[1]], formula = case[[2]], settings = case[-(1:2)],
    nodes = node_labels(fit), splits = split_labels(fit), text = text_labels(fit)
  )
})
file <- gzfile("tests/plots/reference/labels.json.gz", "w")
writeLines(jsonlite::toJSON(recorded, auto_unbox = TRUE), file)
close(file)

# Records ROCR's measures and printouts.
# From the project's root: Rscript tests/evaluation/reference/record_rocr.R
library(ROCR)
set.seed(1)
printed <- function(x) paste(capture.output(print(x)), collapse = "\n")
measures <- c("acc", "err", "tpr", "rec", "sens", "fpr", "fall", "tnr", "spec", "fnr", "miss", "ppv",
              "prec", "npv", "pcfall", "pcmiss", "rpp", "rnp", "phi", "mat", "chisq", "odds", "lift",
              "f", "cost", "auc")
calls <- c(lapply(measures, function(measure) list(measure = measure)), list(
  list(measure = "tpr", x.measure = "fpr"), list(measure = "prec", x.measure = "rec"),
  list(measure = "lift", x.measure = "rpp"), list(measure = "sens", x.measure = "spec"),
  list(measure = "f", alpha = 0.2), list(measure = "cost", cost.fp = 2, cost.fn = 7),
  list(measure = "auc", fpr.stop = 0.1), list(measure = "auc", fpr.stop = 0.5)))

case <- function(classes, type, n_runs = 1, ordering = NULL) {
  labels <- replicate(n_runs, c(classes, sample(classes, 14, TRUE)), simplify = FALSE)
  scores <- lapply(labels, function(y) round(rnorm(16) + (y == classes[2]), 1))
  typed <- lapply(labels, function(y) if (type == "plain") y else factor(y, classes, ordered = type == "ordered"))
  pred <- prediction(scores, typed, ordering)
  results <- lapply(calls, function(call) {
    perf <- suppressWarnings(do.call(performance, c(pred, call)))
    list(call = call, text = printed(perf), x_values = perf@x.values, y_values = perf@y.values,
         alpha_values = perf@alpha.values)
  })
  list(classes = classes, type = type, ordering = ordering, labels = labels, scores = scores,
       positive = levels(pred@labels[[1]])[2], text = printed(pred), results = results,
       slots = lapply(c(cutoffs = "cutoffs", tp = "tp", fp = "fp", tn = "tn", fn = "fn",
                        n_pos = "n.pos", n_neg = "n.neg"), slot, object = pred))
}
cases <- list(case(0:1, "plain"), case(c(2, 10), "plain"), case(c(FALSE, TRUE), "plain"),
              case(c("no", "Yes"), "plain", 3), case(c("yes", "no"), "factor"),
              case(c("yes", "no"), "ordered"), case(c("stay", "leave"), "plain", 1, c("stay", "leave")))
file <- gzfile("tests/evaluation/reference/rocr.json.gz", "w")
writeLines(jsonlite::toJSON(cases, digits = I(17), auto_unbox = TRUE, null = "null", na = "string"), file)
close(file)

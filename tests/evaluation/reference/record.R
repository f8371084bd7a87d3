# Records caret's confusionMatrix, pROC's curves and tests, and format.pval.
# From the project's root: Rscript tests/evaluation/reference/record.R
suppressMessages({ library(caret); library(pROC) })
set.seed(1)
printed <- function(x) paste(capture.output(print(x)), collapse = "\n")

confusion_case <- function(counts, mode = "sens_spec", positive = NULL, prevalence = NULL) {
  k <- sqrt(length(counts))
  labels <- c("no", "yes", "maybe so", "d", "e", "a long class name", "g")[1:k]
  predicted <- factor(rep(rep(labels, k), counts), labels)
  actual <- factor(rep(rep(labels, each = k), counts), labels)
  if (length(prevalence) > 1) names(prevalence) <- labels
  cm <- confusionMatrix(predicted, actual, positive = positive, mode = mode, prevalence = prevalence)
  list(labels = labels, counts = matrix(counts, k), mode = mode, positive = positive,
       prevalence = as.list(prevalence), overall = as.list(cm$overall), by_class = unname(cm$byClass),
       text = printed(cm))
}
modes <- c("sens_spec", "prec_recall", "everything")
degenerate <- list(c(5, 0, 0, 0), c(0, 5, 5, 0), c(5, 3, 0, 0), c(0, 0, 3, 5), c(68, 0, 32, 0),
                   c(68, 0, 0, 32), c(500000, 2, 2, 100000), c(3, 1, 0, 2, 4, 0, 0, 0, 0),
                   c(3, 1, 0, 2, 4, 0, 1, 1, 0), c(3, 0, 1, 2, 0, 1, 1, 0, 7))
confusion <- c(
  lapply(degenerate, confusion_case, mode = "everything"),
  list(confusion_case(c(56, 12, 13, 19), prevalence = 0.1),
       confusion_case(c(56, 12, 13, 19), positive = "yes", prevalence = 0.1),
       confusion_case(c(3, 1, 0, 2, 4, 0, 1, 1, 3), prevalence = c(0.2, 0.3, 0.5))),
  lapply(1:50, function(i) {
    k <- sample(c(2, 2, 2, 3, 4, 7), 1)
    counts <- rpois(k * k, sample(c(1, 10, 100), 1) * (1 + diag(k) * runif(k, 0, 10)))
    confusion_case(counts, sample(modes, 1), if (k == 2 && i %% 2) "yes")
  })
)

test_case <- function(test) {
  list(statistic = unname(test$statistic), p_value = test$p.value, text = printed(test))
}
curves <- lapply(1:16, function(i) {
  n <- sample(c(12, 40, 120), 1)
  y <- factor(sample(c("no", "no", "yes", "yes", sample(c("no", "yes"), n - 4, TRUE, c(0.7, 0.3)))))
  a <- round(rnorm(n) + (y == "yes"), i %% 3)
  b <- round(rnorm(n) + 0.5 * a, 2)
  direction <- if (i %% 4) "<" else ">"
  alternative <- c("two.sided", "less", "greater")[1 + i %% 3]
  first <- roc(y, a, direction = direction, ci = TRUE, quiet = TRUE)
  second <- roc(y, b, direction = direction, quiet = TRUE)
  list(y = y, a = a, b = b, direction = direction, alternative = alternative,
       thresholds = first$thresholds, sensitivities = first$sensitivities,
       specificities = first$specificities, auc = as.numeric(first$auc), var = var(first),
       ci = as.numeric(first$ci), ci_80 = as.numeric(ci.auc(first, conf.level = 0.8)),
       auto_auc = as.numeric(auc(y, -b, quiet = TRUE)), text = printed(first),
       paired = test_case(roc.test(first, second, alternative = alternative)),
       unpaired = test_case(suppressWarnings(
         roc.test(first, second, alternative = alternative, paired = FALSE))))
})

p_values <- lapply(1:200, function(i) {
  p <- sample(c(signif(10^-runif(4, 0, sample(c(2, 6, 20), 1)), sample(6, 1)), 0, 1, NA), sample(4, 1))
  digits <- sample(5, 1)
  list(p = I(p), digits = digits, text = I(format.pval(p, digits)))
})

file <- gzfile("tests/evaluation/reference/evaluation.json.gz", "w")
writeLines(jsonlite::toJSON(list(confusion = confusion, curves = curves, p_values = p_values),
                            digits = I(17), auto_unbox = TRUE, null = "null", na = "string"), file)
close(file)

# Records single rates, points of curves at given rates, and caret's charts.
# From the project's root: Rscript tests/evaluation/reference/record_rates.R
source("tests/reference/calls.R")
suppressMessages({library(caret); library(pROC); library(ROCR)})
set.seed(1)
for (digits in c(1, 1, 1, 2, 2, 3)) {
  y <- factor(c("a", "b", sample(c("a", "b"), 28, TRUE)))
  p <- round(plogis(rnorm(30, y == "a")), digits)
  curve <- roc(y == "a", p, direction = "<", quiet = TRUE)
  for (rate in c("sensitivity", "specificity"))
    gives(sprintf("coords(roc(%s, %s, positive='a'), [0, 0.3, 0.5, 0.9, 1], '%s', ['threshold', 'specificity', 'sensitivity', 'tp'])", py(y), py(p), rate),
          coords(curve, c(0, 0.3, 0.5, 0.9, 1), rate, c("threshold", "specificity", "sensitivity", "tp")))
  even <- performance(prediction(p, y == "a"), "prbe")
  # Between two cutoffs, R gives 0 instead of the value.
  if (all(even@y.values[[1]] > 1e-12)) gives(sprintf("performance(prediction(%s, %s, ['b', 'a']), 'prbe').y_values", py(p), py(y)), even@y.values)
  rows <- sprintf("{'y': %s, 'p': %s}", py(y), py(p))
  gives(sprintf("lift('y ~ p', %s).data.iloc[:, 1:]", rows), lift(y ~ p)$data[-1])
  gives(sprintf("calibration('y ~ p', %s, cuts=4).data", rows), calibration(y ~ p, cuts = 4)$data)
}
prints(sprintf("lift('y ~ p', data=%s, class_='b')", rows), lift(y ~ p, class = "b"), "^Call|formula")
prints(sprintf("calibration('y ~ p', %s)", rows), calibration(y ~ p), "^Call|formula")
guess <- factor(ifelse(p > 0.6, "a", "b"))
for (name in c("precision", "recall", "F_meas", "posPredValue", "negPredValue")) {
  gives(sprintf("%s(%s, %s)", name, py(guess), py(y)), get(name)(guess, y))
  for (class in c("a", "b")) gives(sprintf("%s(%s, %s, '%s')", name, py(guess), py(y), class), get(name)(guess, y, class))
}
gives(sprintf("F_meas(%s, %s, beta=2)", py(guess), py(y)), F_meas(guess, y, beta = 2))
gives(sprintf("posPredValue(%s, %s, prevalence=0.1)", py(guess), py(y)), posPredValue(guess, y, prevalence = 0.1))
gives(sprintf("negPredValue(%s, %s, 'b', 0.1)", py(guess), py(y)), negPredValue(guess, y, "b", 0.1))
save_calls("tests/evaluation/reference/rates.json.gz")

# Writes the R files that readRDS is tested on. Run it from the project's root.
# Each model goes into an .RData file with new rows and R's predictions for them.

suppressMessages({
  library(rpart)
  library(randomForest)
  library(survival)
})
source("tests/reference/datasets.R")
options(keep.source = FALSE)
folder <- c(commandArgs(trailingOnly = TRUE), "tests/files/reference")[1]
set.seed(1)

with_missing <- function(frame) {
  frame[] <- lapply(frame, function(column) replace(column, runif(length(column)) < 0.3, NA))
  frame
}
some <- function(frame) frame[sample(nrow(frame), min(nrow(frame), 60)), , drop = FALSE]

record <- function(name, fit, newdata) {
  is_tree <- inherits(fit, "rpart")
  if (is_tree && fit$method == "class" || !is_tree && fit$type == "classification") {
    predicted <- as.data.frame(unclass(predict(fit, newdata, type = "prob")))
    predicted$class <- predict(fit, newdata, type = "class")
  } else {
    predicted <- data.frame(value = predict(fit, newdata))
  }
  printed <- data.frame(line = capture.output(print(fit)))
  if (is_tree) {
    pruned <- data.frame(line = capture.output(print(prune(fit, cp = 0.04))))
    splits <- as.data.frame(fit$splits, row.names = FALSE)
    importance <- data.frame(value = fit$variable.importance)
    # A fit carries some of rpart's own code, which is not ours to keep.
    if (folder == "tests/files/reference") {
      fit$functions <- list(summary = compiler::cmpfun(eval(quote(function(x) x), globalenv())))
    }
  } else {
    pruned <- splits <- data.frame()
    importance <- as.data.frame(importance(fit))
  }
  save(fit, newdata, predicted, printed, pruned, splits, importance,
       file = file.path(folder, paste0(name, ".RData")), compress = "xz")
}

stagec <- load_dataset("stagec")
cars <- load_dataset("cu.summary")
air <- load_dataset("airquality")
lung <- load_dataset("lung")
odd <- data.frame(
  `monthly charge` = round(runif(200, 10, 90), 1),
  city = sample(c("Köln", "北京", "Paris"), 200, TRUE),
  size = factor(sample(c("S", "M", "L"), 200, TRUE), c("S", "M", "L"), ordered = TRUE),
  vip = runif(200) < 0.4,
  joined = as.Date("2020-01-01") + sample(900, 200, TRUE),
  seen = as.POSIXct("2024-01-01", tz = "UTC") + sample(1e7, 200),
  check.names = FALSE
)
odd$left <- with(odd, `monthly charge` / 50 + (city == "北京") + (size > "S") + vip +
  (joined > "2021-03-01") + (seen > "2024-03-01") + rnorm(200, sd = 0.3) > 3.5)

record("rpart_class", rpart(ploidy ~ ., stagec, cp = 0.001, minsplit = 8), with_missing(some(stagec)))
record("rpart_costs", rpart(Reliability ~ ., cars, usesurrogate = 1, parms = list(
  split = "information", prior = rep(0.2, 5), loss = abs(outer(1:5, 1:5, "-"))
)), with_missing(some(cars)))
record("rpart_anova", rpart(Price ~ ., cars, cp = 0.001), with_missing(some(cars)))
record("rpart_terms", rpart(log(Ozone) ~ sqrt(Solar.R) + I(Wind^2 - 3) + factor(Month) + scale(Day) +
  poly(Temp, 2), air, cp = 0.001, usesurrogate = 0), some(air))
record("rpart_poisson", rpart(cbind(pgtime, pgstat) ~ ., stagec), with_missing(some(stagec)))
record("rpart_exp", rpart(Surv(time, status) ~ . - inst, lung), with_missing(some(lung)))
record("rpart_odd", rpart(left ~ ., odd, method = "class", minsplit = 6, xval = 0), with_missing(some(odd)))
record("rpart_root", rpart(Species ~ ., iris, cp = 1), some(iris))

cars <- na.omit(cars)
names(odd)[1] <- "charge"
odd$city <- factor(odd$city)
record("forest_class", randomForest(factor(left) ~ ., odd, ntree = 15, importance = TRUE,
                                    cutoff = c(0.62, 0.38)), some(odd))
record("forest_regression", randomForest(Price ~ ., cars, ntree = 10, importance = TRUE), some(cars))
record("forest_xy", randomForest(iris[1:4], iris$Species, ntree = 11, xtest = iris[1:4 * 30, 1:4],
                                 ytest = iris$Species[1:4 * 30], keep.forest = TRUE), some(iris))

frame <- data.frame(
  number = c(0.1, NA, 1e308),
  whole = c(1L, 2L, 3L),
  gappy = c(1L, NA, 3L),
  flag = c(TRUE, NA, FALSE),
  text = c("Köln", NA, "NA"),
  latin = iconv(c("é", "a", "b"), "UTF-8", "latin1"),
  size = factor(c("L", NA, "S"), c("S", "M", "L"), ordered = TRUE),
  day = as.Date(c("2024-02-29", NA, "1899-12-31")),
  time = as.POSIXct(c("2024-07-01 12:30:00", NA, "2024-01-01 00:00:00"), tz = "Europe/Paris"),
  span = as.difftime(c(1.5, NA, 2), units = "hours"),
  row.names = c("a", "b", "c")
)
frame$scaled <- scale(1:3)
saveRDS(frame, file.path(folder, "frame.rds"))
saveRDS(tibble::as_tibble(iris[c(1, 51), ]), file.path(folder, "tibble.rds"), version = 2)
saveRDS(randomForest(iris[1:4], iris$Species, ntree = 2, keep.forest = FALSE),
        file.path(folder, "no_trees.rds"))
threshold <- 0.5
save(frame, threshold, file = file.path(folder, "workspace.RData"))

# Records R's gbm. From the project's root: Rscript tests/models/gbm/reference/record_fits.R
source("tests/reference/datasets.R")
source("tests/models/gbm/reference/describe_gbm.R")
options(warn = -1)
MOST_VALUES_KEPT <- 40

case <- function(dataset, formula, distribution, ..., n_trees = 25) {
  list(dataset = dataset, formula = formula, options = list(distribution = distribution, n_trees = n_trees, ...))
}
cases <- list(
  gaussian = case("Boston", "medv ~ .", "gaussian", interaction_depth = 4),
  weights = case("Boston", "medv ~ .", "gaussian", weights = rep(c(0, 0.5, 2.25), length.out = 506), train_fraction = 0.8),
  monotone = case("Boston", "medv ~ rm + lstat + dis", "gaussian", var_monotone = c(1, -1, 1), n_new_trees = 6),
  folds = case("Servo", "Class ~ .", "gaussian", cv_folds = 3, n_cores = 1, interaction_depth = 2),
  folds_on_cores = case("Servo", "Class ~ .", "gaussian", cv_folds = 2, n_cores = 2, train_fraction = 0.8),
  laplace = case("Ozone", "V13 ~ .", "laplace", interaction_depth = 3, weights = rep(1:3, 122)),
  quantile = case("airquality", "Temp ~ .", list(name = "quantile", alpha = 0.25), interaction_depth = 2),
  poisson = case("airquality", "Temp ~ .", "poisson", interaction_depth = 5, n_minobsinnode = 3),
  rates = case("Insurance", "Claims ~ District + Group + Age + offset(log(Holders))", "poisson", n_minobsinnode = 4),
  bernoulli = case("stagec", "pgstat ~ age + eet + g2 + grade + gleason + ploidy", "bernoulli", interaction_depth = 3, cv_folds = 3, n_cores = 1, class_stratify_cv = TRUE),
  bernoulli_offset = case("birthwt", "low ~ age + lwt + offset(smoke / 2)", "bernoulli", bag_fraction = 0.7),
  adaboost = case("stagec", "pgstat ~ age + eet + g2 + grade + gleason + ploidy", "adaboost", interaction_depth = 2, shrinkage = 0.3),
  adaboost_monotone = case("birthwt", "low ~ age + lwt", "adaboost", var_monotone = c(0, -1)),
  weighted_folds = case("Servo", "Class ~ .", "gaussian", cv_folds = 3, n_cores = 1, weights = rep(1:3, length.out = 167)),
  bare_trees = case("airquality", "Temp ~ Wind", "laplace", var_monotone = 1),
  multinomial = case("Glass", "Type ~ .", "multinomial", interaction_depth = 2, cv_folds = 2, n_cores = 1, train_fraction = 0.95, n_trees = 8)
)

# Long outputs are kept as evenly spaced values and a total.
abridge <- function(values) {
  step <- ceiling(length(values) / MOST_VALUES_KEPT)
  list(step = step, from_last = I(unclass(values)[seq(length(values), 1, by = -step)]), total = sum(abs(values), na.rm = TRUE))
}
record <- function(case, seed) {
  parts <- describe_gbm(load_dataset(case$dataset), case$formula, case$options, seed)
  c(case, list(seed = seed, parts = lapply(parts, abridge)))
}

boston <- load_dataset("Boston")
set.seed(1)
verbose <- capture.output(fit <- gbm(medv ~ ., "gaussian", boston, n.trees = 45, train.fraction = 0.8, cv.folds = 2, n.cores = 1, verbose = TRUE))
printed <- list(
  verbose = grep("^CV", verbose, value = TRUE, invert = TRUE), fit = tail(capture.output(print(fit)), 5),
  summary = summary(fit, plotit = FALSE), sorted = names(relative.influence(fit, 10, sort. = TRUE)),
  single_tree = head(predict(fit, boston, 7, single.tree = TRUE)),
  grid = plot(fit, c("rm", "lstat"), continuous.resolution = 4, return.grid = TRUE)
)
smoothed <- lapply(c(4, 5, 10, 31, 120, 700), function(n) {
  x <- seq_len(n)
  head(loess(sin(x) / x ~ x, enp.target = min(max(4, n / 10), 50))$fitted, 40)
})
file <- gzfile("tests/models/gbm/reference/fits.json.gz", "w", compression = 9)
recorded <- list(cases = Map(record, cases, seq_along(cases)), printed = printed, smoothed = smoothed)
writeLines(jsonlite::toJSON(recorded, auto_unbox = TRUE, digits = I(17), na = "null", dataframe = "columns"), file)
close(file)

# Records R's forests. From the project's root: Rscript tests/models/forest/reference/record_fits.R
source("tests/reference/datasets.R")
source("tests/models/forest/reference/describe_forest.R")

MOST_VALUES_KEPT <- 40

# Incomplete rows and the columns in `drop` are left out.
case <- function(dataset, ..., drop = character()) {
  options <- modifyList(list(ntree = 30, importance = TRUE), list(...))
  list(dataset = dataset, drop = I(drop), options = options)
}
cases <- list(
  two_classes = case("Sonar", response = "Class"),
  two_classes_with_ties = case("PimaIndiansDiabetes", response = "diabetes", localImp = TRUE),
  two_level_factors = case("HouseVotes84", response = "Class", proximity = TRUE),
  few_levels_and_ordered = case("BreastCancer", response = "Class", drop = "Id"),
  mostly_factors = case("wa_churn", response = "churn", ntree = 6),
  many_levels_two_classes = case("mlc_churn", response = "churn", ntree = 6),
  many_levels_with_classwt = case("mlc_churn", response = "churn", ntree = 6, classwt = c(1, 2)),
  few_levels_many_classes = case("Soybean", response = "precip"),
  many_levels_many_classes = case("Soybean", response = "date", ntree = 8),
  three_classes = case("iris", response = "Species", ntree = 500, keep_inbag = TRUE),
  inexact_default_weights = case("Glass", response = "Type", localImp = TRUE),
  inexact_with_ties = case("Vehicle", response = "Class"),
  logical_predictors = case("Zoo", response = "type", mtry = 16),
  classwt_and_cutoff = case("kyphosis", response = "Kyphosis", classwt = c(0.3, 0.7), cutoff = c(0.6, 0.3)),
  node_limits = case("Vehicle", response = "Class", nodesize = 9, maxnodes = 25),
  without_replacement = case("Sonar", response = "Class", replace = FALSE, sampsize = 50),
  one_class_samples = case("kyphosis", response = "Kyphosis", sampsize = 3),
  roots_without_a_split = case("Zoo", response = "type", sampsize = 6, mtry = 1),
  by_class = case("Glass", response = "Type", sampsize = c(20, 20, 10, 5, 9, 12)),
  strata = case("iris", response = "Species", strata = rep(1:2, 75), sampsize = c(40, 9), replace = FALSE),
  weights = case("iris", response = "Species", weights = 1:150 / 7),
  weights_once = case("iris", response = "Species", weights = 1:150 / 7, replace = FALSE),
  weights_by_class = case("iris", response = "Species", weights = 1:150 / 7, sampsize = c(9, 20, 30)),
  weights_by_class_once = case("iris", response = "Species", weights = 1:150 / 7, sampsize = c(9, 20, 30), replace = FALSE),
  test_rows = case("PimaIndiansDiabetes", response = "diabetes", n_test = 200, proximity = TRUE),
  unlabelled_test_rows = case("Vehicle", response = "Class", n_test = 99, unlabelled = TRUE, norm_votes = FALSE),
  proximity_of_all_trees = case("iris", response = "Species", proximity = TRUE, oob_prox = FALSE),
  unsupervised = case("iris"),
  unsupervised_many_levels = case("Soybean", ntree = 8),
  regression = case("Boston", response = "medv", localImp = TRUE, proximity = TRUE),
  regression_small = case("mtcars", response = "mpg", ntree = 200, nPerm = 3, keep_inbag = TRUE),
  regression_factors = case("Servo", response = "Class"),
  regression_many_levels = case("Ozone", response = "V4"),
  regression_constant_nodes = case("birthwt", response = "low", drop = "bwt"),
  regression_counts = case("solder", response = "skips", nodesize = 1),
  regression_node_limits = case("Boston", response = "medv", maxnodes = 7, replace = FALSE),
  regression_weights = case("mtcars", response = "mpg", weights = 32:1),
  regression_test_rows = case("airquality", response = "Ozone", n_test = 30),
  corr_bias = case("Boston", response = "medv", corr_bias = TRUE, n_test = 50),
  rsq_of_centred_response = case("airquality", response = "Ozone", ntree = 10),
  rows_never_out_of_bag = case("iris", response = "Species", ntree = 2, localImp = TRUE)
)

# Long outputs are kept as evenly spaced values and a total.
abridge <- function(values) {
  step <- ceiling(length(values) / MOST_VALUES_KEPT)
  kept <- I(unclass(values)[seq(length(values), 1, by = -step)])
  list(length = length(values), step = step, from_last = kept, total = sum(abs(values), na.rm = TRUE))
}

record <- function(case, seed) {
  frame <- load_dataset(case$dataset)
  frame <- na.omit(frame[setdiff(names(frame), case$drop)])
  c(case, list(seed = seed, parts = lapply(describe_forest(frame, case$options, seed), abridge)))
}

file <- gzfile("tests/models/forest/reference/fits.json.gz", "w", compression = 9)
recorded <- Map(record, cases, seq_along(cases))
writeLines(jsonlite::toJSON(recorded, auto_unbox = TRUE, digits = I(17), na = "null"), file)
close(file)

# Record R's answers for the ctree tests. It needs partykit, coin, caret and party. From the root:
#   Rscript tests/models/conditional/reference/record.R

source("tests/reference/datasets.R")
source("tests/models/conditional/reference/describe.R")

# `cycle` is repeated down the rows to give their weights.
case <- function(dataset, formula, ..., cycle = NULL) {
  list(dataset = dataset, formula = formula, control = list(...), cycle = cycle)
}

cases <- list(
  iris = case("iris", "Species ~ ."),
  iris_stump = case("iris", "Species ~ .", stump = TRUE),
  iris_root = case("iris", "Species ~ .", maxdepth = 0),
  iris_weights = case("iris", "Species ~ .", cycle = c(0.5, 1.25, 0)),
  churn = case("mlc_churn", "churn ~ . - state"),
  ozone = case("airquality", "Ozone ~ ."),
  missing_predictors = case("airquality", "Temp ~ .", testtype = "Univariate"),
  boston = case("Boston", "medv ~ ."),
  boston_counts = case("Boston", "medv ~ .", cycle = 1:3, minprob = 0.2, mincriterion = 0.999),
  fractions = case("mtcars", "mpg ~ wt + log(hp)", minsplit = 8.5, minbucket = 3.5,
                   cycle = c(0.7, 1.2)),
  glass = case("Glass", "Type ~ .", minbucket = 3),
  vehicle = case("Vehicle", "Class ~ .", maxdepth = 4),
  pima = case("PimaIndiansDiabetes", "diabetes ~ .", alpha = 0.3),
  votes = case("HouseVotes84", "Class ~ ."),
  servo = case("Servo", "Class ~ ."),
  solder = case("solder", "skips ~ ."),
  ordered_predictors = case("Insurance", "Claims ~ District + Group + Age", minsplit = 8),
  ordered_response = case("BreastCancer", "Cl.thickness ~ Cell.size + Cell.shape + Mitoses"),
  levels_and_classes = case("Soybean", "date ~ Class", maxdepth = 2),
  lung = case("lung", "Surv(time, status) ~ age + sex + ph.karno", alpha = 0.3),
  lung_weights = case("lung", "Surv(time, status) ~ age + sex", cycle = c(0.5, 1.25)),
  stagec = case("stagec", "Surv(pgtime, pgstat) ~ age + eet + grade + ploidy")
)

record <- function(case) {
  data <- load_dataset(case$dataset)
  response <- all.vars(as.formula(case$formula)[[2]])
  data <- data[complete.cases(data[response]), ]
  weights <- if (!is.null(case$cycle)) rep_len(case$cycle, nrow(data))
  c(case, list(expected = describe_fit(fit_case(c(case, list(weights = weights)), data))))
}

leaves <- function(formula, data, ...) width(ctree(formula, data, ...))
boston <- load_dataset("Boston")
defects <- list(
  tiny_response = leaves(medv ~ ., transform(boston, medv = medv * 1e-8)),
  shifted_predictor = leaves(medv ~ ., transform(boston, lstat = lstat + 1e9)),
  copies = leaves(mpg ~ qsec + copy, transform(mtcars, copy = qsec), alpha = 0.039)
)

boxes <- with(boston, lapply(list(1:4, 1:5, 1:6, 1:7, 1:506), function(rows) list(
  plain = boxplot.stats(medv[rows])$stats,
  weighted = boxplot.stats(rep(medv[rows], rep_len(c(2, 0, 3), length(rows))))$stats
)))

tune <- function(search) {
  set.seed(1)
  control <- caret::trainControl("cv", 3, search = search)
  caret::train(Kyphosis ~ ., load_dataset("kyphosis"), method = "ctree", trControl = control)
}
fits <- lapply(cases, record)
tuned <- lapply(c(grid = "grid", random = "random"), function(search) as.list(tune(search)$results))

file <- gzfile("tests/models/conditional/reference/fits.json.gz", "w", compression = 9)
content <- list(fits = fits, defects = defects, boxes = boxes, tuned = tuned)
writeLines(jsonlite::toJSON(content, digits = I(17), auto_unbox = TRUE, null = "null"), file)
close(file)

# Record R's answers for the rpart tests. From the project's root:
#   Rscript tests/models/cart/reference/record.R

source("tests/reference/datasets.R")
source("tests/models/cart/reference/describe.R")

write_json <- function(content, name) {
  file <- gzfile(file.path("tests/models/cart/reference", name), "w", compression = 9)
  on.exit(close(file))
  writeLines(jsonlite::toJSON(content, digits = I(17), auto_unbox = TRUE, null = "null"), file)
}

# `cycle` is repeated down the rows to give their weights.
case <- function(dataset, formula, ..., parms = NULL, method = NULL, cycle = NULL, cost = NULL,
                 text = TRUE, xpred = FALSE) {
  list(dataset = dataset, formula = formula, control = list(...), parms = parms, method = method,
       cycle = cycle, cost = cost, text = text, xpred = xpred, seed = 7)
}

cases <- list(
  kyphosis = case("kyphosis", "Kyphosis ~ .", xpred = TRUE),
  kyphosis_prior = case("kyphosis", "Kyphosis ~ .", xpred = TRUE,
                        parms = list(prior = c(0.65, 0.35), split = "information")),
  kyphosis_negative_cp = case("kyphosis", "Kyphosis ~ .", cp = -1, minsplit = 10),
  iris_full = case("iris", "Species ~ .", cp = 0, minsplit = 2, xpred = TRUE),
  iris_loss = case("iris", "Species ~ .", parms = list(loss = matrix(c(0, 1, 4, 1, 0, 2, 4, 2, 0), 3))),
  stagec_class = case("stagec", "pgstat ~ age + eet + g2 + grade + gleason + ploidy", method = "class"),
  stagec_exp = case("stagec", "Surv(pgtime, pgstat) ~ .", xpred = TRUE),
  stagec_poisson = case("stagec", "cbind(pgtime, pgstat) ~ .", parms = list(method = "sqrt")),
  lung = case("lung", "Surv(time, status) ~ .", cycle = c(1, 0.5, 2.25), parms = list(shrink = 2)),
  cars_price = case("cu.summary", "Price ~ .", xpred = TRUE),
  cars_mileage = case("cu.summary", "Mileage ~ .", cost = c(3, 1, 1, 1.5)),
  cars_reliability = case("cu.summary", "Reliability ~ .", minbucket = 3, surrogatestyle = 1),
  car90 = case("car90", "Price ~ Country + Tires + Rim + Type + HP + Mileage + Reliability", cp = 0),
  solder = case("solder", "skips ~ .", method = "poisson", cp = 0.005),
  insurance = case("Insurance", "Claims ~ District + Group + Age + offset(log(Holders))",
                   method = "poisson", minsplit = 8),
  mtcars = case("mtcars", "mpg ~ . - wt + offset(wt)", minsplit = 4, cp = 0),
  airquality = case("airquality", "Ozone ~ .", cp = 0, maxsurrogate = 0),
  boston = case("Boston", "medv ~ .", cp = 0, text = FALSE),
  birthwt = case("birthwt", "factor(low) ~ . - bwt", cycle = c(1, 0, 2, 3.5), maxdepth = 4),
  glass = case("Glass", "Type ~ .", cp = 0, parms = list(split = "information")),
  vehicle = case("Vehicle", "Class ~ .", cycle = c(0.3, 1.7, 1), text = FALSE),
  soybean = case("Soybean", "Class ~ ."),
  cancer = case("BreastCancer", "Class ~ . - Id", cp = 0),
  votes = case("HouseVotes84", "Class ~ .", cp = 0, minsplit = 5),
  ozone = case("Ozone", "V4 ~ .", text = FALSE),
  servo = case("Servo", "Class ~ .", cp = 0.001),
  sonar = case("Sonar", "Class ~ .", maxcompete = 8, text = FALSE),
  zoo = case("Zoo", "type ~ .", minsplit = 4),
  churn = case("mlc_churn", "churn ~ .", text = FALSE)
)

write_json(lapply(cases, function(case) {
  data <- load_dataset(case$dataset)
  weighted <- c(case, if (length(case$cycle)) list(weights = rep_len(case$cycle, nrow(data))))
  list(case = case, expected = describe_fit(fit_case(weighted, data), case, head(data, 200)))
}), "fits.json.gz")

set.seed(1)
spine <- rpart(Kyphosis ~ ., kyphosis)
cars <- rpart(Price ~ ., cu.summary)
cancer <- rpart(Surv(pgtime, pgstat) ~ ., stagec)
cars$call <- quote(rpart())
folds <- rep_len(1:5, 81)
costly <- rpart(Kyphosis ~ ., kyphosis, parms = list(loss = matrix(c(0, 3, 1, 0), 2)), xval = folds)
costly_xpred <- xpred.rpart(costly, folds)
stopping <- rpart(Ozone ~ ., airquality, usesurrogate = 0, xval = rep_len(1:4, 116))
stopping_xpred <- xpred.rpart(stopping, rep_len(1:4, 116))
set.seed(2)
many <- data.frame(x = runif(3000), u = runif(3000))
names <- c("Japan/USA", "New Zealand", "international", "internal", "A BB CCC", "Statistics", "abc")

write_json(list(
  residuals = list(
    usual = residuals(spine), pearson = residuals(spine, "pearson"),
    deviance = residuals(spine, "deviance"), anova = residuals(cars), exp = residuals(cancer)
  ),
  matrix = unname(predict(spine, kyphosis, type = "matrix")),
  labels = lapply(0:4, function(length) labels(cars, minlength = length)),
  sides = unname(labels(cars, collapse = FALSE)),
  abbreviations = list(names = names, short = lapply(2:7, function(n) unname(abbreviate(names, n)))),
  path = printed(path.rpart(cars, c(5, 6))),
  short_print = printed(print(cars, minlength = 1, spaces = 1, cp = 0.05, digits = 4)),
  short_summary = printed(summary(cars, cp = 0.1, digits = 3)),
  snipped = printed(print(snip.rpart(cars, c(2, 7)))),
  all_xpred = xpred.rpart(spine <- rpart(Kyphosis ~ ., kyphosis), folds, return.all = TRUE),
  costly = list(cptable = unname(costly$cptable), xpred = unname(costly_xpred)),
  stopping = list(cptable = unname(stopping$cptable), xpred = unname(stopping_xpred)),
  many_events = unname(rpart(Surv(u * (1 + x), u > 0) ~ x, many, xval = 0)$cptable)
), "functions.json.gz")

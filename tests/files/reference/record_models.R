# Writes R's linear, boosted and tuned models, each with its predictions and printouts.
# Run it from the project's root.

suppressMessages({
  library(caret)
  library(gbm)
  library(splines)
})
options(keep.source = FALSE, warn = -1, useFancyQuotes = FALSE)
set.seed(1)
n <- 60
rows <- data.frame(
  x = round(rnorm(n), 2), `monthly charge` = round(runif(n, 10, 90)), years = sample(9, n, TRUE),
  plan = factor(sample(c("a", "b", "c"), n, TRUE), c("c", "a", "b")),
  size = ordered(sample(c("S", "M", "L", "XL"), n, TRUE), c("S", "M", "L", "XL")),
  city = sample(c("Köln", "北京"), n, TRUE), vip = runif(n) < 0.4, w = sample(0:3, n, TRUE),
  joined = as.Date("2020-01-01") + sample(900, n), seen = as.POSIXct("2024-01-01", "UTC") + sample(1e7, n),
  check.names = FALSE
)
rows <- within(rows, {
  spend <- round(9 + 2 * x + (plan == "a") + as.integer(size) / 2 + vip + rnorm(n), 1)
  churn <- factor(ifelse(spend + rnorm(n, sd = 2) > 11, "yes", "no"))
  calls <- rpois(n, years * exp(x / 3))
  twice <- 2 * x
})
holes <- rows
holes$x[c(3, 9)] <- NA
holes$plan[c(5, 9)] <- NA
newdata <- holes[1:30, ]
newdata$years[1:2] <- c(0.5, 14)

# Models carry some of their packages' code, which is not ours to keep.
without_code <- function(x) {
  if (is.function(x) || is.environment(x)) return(quote(code))
  if (inherits(x, "family")) x$initialize <- NULL
  if (inherits(x, "formula")) environment(x) <- globalenv()
  if (is.data.frame(x)) attr(x, "terms") <- NULL
  if (is.call(x) && is.function(x[[1]])) {
    x[[1]] <- quote(`function`)
    x$formula <- without_code(x$formula)
  }
  if (inherits(x, "gbm")) x$m <- NULL  # a call with na.pass written out
  if (!is.list(x) || is.data.frame(x)) return(x)
  if (inherits(x, "lm")) x[c("effects", "R", "linear.predictors")] <- NULL  # large, and never read
  kept <- attributes(x)
  x <- lapply(unclass(x), without_code)
  attributes(x) <- kept
  x
}
shown <- function(x) data.frame(line = capture.output(print(x)))
record <- function(file, fits, describe, refused) {
  saved <- list2env(c(lapply(c(fits, refused), without_code), list(rows = rows, newdata = newdata)))
  for (name in names(fits)) {
    parts <- describe(fits[[name]])
    for (part in names(parts)) assign(paste0(name, ".", part), parts[[part]], saved)
  }
  save(list = ls(saved), envir = saved, file = file.path("tests/files/reference", file), compress = "xz")
}

# lm and glm

summed <- rows
contrasts(summed$plan) <- cbind(first = c(2, -1, -1))
linear <- list(
  types = lm(spend ~ x + `monthly charge` + plan + size + city + vip + joined + seen, holes),
  interactions = lm(spend ~ x * plan + city:vip + size:years, rows),
  no_intercept = lm(spend ~ x + vip + plan - 1, rows),
  terms = lm(log(spend) ~ poly(x, 2) * vip + scale(years) + factor(w) + I(years>4L) +
               relevel(plan, ref = "b") + cut(x, c(-9, 0, 9)) + poly(years, 2, raw = TRUE), rows),
  splines = lm(spend ~ ns(x, 3) * vip + splines::bs(`monthly charge`, 4) + ns(years, 1), rows),
  many_knots = lm(spend ~ ns(as.numeric(joined), 33), rows),
  contrasts = lm(spend ~ plan * x + size + C(factor(w), helmert) + city, rows,
                 contrasts = list(plan = "contr.sum", size = "contr.SAS", city = cbind(c(-1, 3)))),
  own_contrasts = lm(spend ~ plan + I(plan == "a"):x, summed),
  aliased = lm(spend ~ x + twice + plan + I(plan == "a") + years, rows),
  weighted = lm(spend ~ x + offset(years / 3), rows, weights = w),
  constant = lm(spend ~ 1, rows),
  logistic = glm(churn ~ x * plan + I(size > "M") + vip, binomial, holes),
  probit = glm(vip ~ x + city, binomial("probit"), rows),
  zero_one = glm(as.numeric(spend > 11) ~ years + twice + x, binomial, rows),
  three_levels = glm(plan ~ x, binomial, rows),
  counts = glm(cbind(calls, years) ~ x, quasibinomial, rows),
  rates = glm(calls ~ x + offset(log(years)), poisson, rows, offset = w / 10),
  gamma = glm(spend ~ x + size, Gamma("log"), rows, weights = w),
  codes = glm(rows$spend ~ as.numeric(plan) + as.integer(size) + scale(x, scale = FALSE), gaussian, rows),
  no_frame = glm(churn ~ x + plan, binomial, rows, model = FALSE, y = FALSE)
)
stripped <- linear$logistic
stripped[c("model", "data", "y", "residuals", "fitted.values", "effects", "weights",
           "prior.weights", "linear.predictors")] <- NULL
stripped$qr$qr <- NULL
contr.mine <- function(n, ...) contr.sum(n)
record("linear.RData", linear, function(fit) {
  errors <- predict(fit, newdata, se.fit = TRUE)
  list(predicted = data.frame(response = predict(fit, newdata, type = "response"), link = errors$fit,
                              se = errors$se.fit, aic = AIC(fit)),
       terms = as.data.frame(predict(fit, newdata, type = "terms")),
       printed = shown(fit), summary = shown(summary(fit)))
}, list(
  stripped = stripped,
  offset_vector = glm(calls ~ x, poisson, rows, offset = log(rows$years)),
  dollars = lm(rows$spend ~ rows$x),
  robust = MASS::rlm(spend ~ x, rows),
  two_responses = lm(cbind(spend, calls) ~ x, rows),
  inverse_gaussian = glm(spend ~ x, inverse.gaussian, rows),
  contrast_function = lm(spend ~ plan, rows, contrasts = list(plan = "contr.mine")),
  unknown_time = lm(spend ~ seen, rows, model = FALSE)
))

# gbm

holes$left <- as.numeric(holes$churn == "yes")
boost <- function(formula, distribution, ...) {
  call <- match.call()
  call[[1]] <- quote(gbm)
  call[c("data", "n.minobsinnode", "interaction.depth", "keep.data")] <- list(quote(holes), 3, 3, FALSE)
  call$n.trees <- 12
  call$shrinkage <- if (identical(distribution, "multinomial")) 0.1 else 0.5
  eval(call, globalenv())
}
invisible(capture.output(boosted <- list(
  gaussian = boost(spend ~ x + `monthly charge` + plan + size + log(years), "gaussian", train.fraction = 0.7),
  laplace = boost(spend ~ x + plan + factor(vip), "laplace", weights = w + 1),
  quantile = boost(spend ~ x + size, list(name = "quantile", alpha = 0.2)),
  poisson = boost(calls ~ offset(log(years)) + x + plan, "poisson"),
  bernoulli = gbm(left ~ x + plan + size, "bernoulli", holes, n.trees = 12, n.minobsinnode = 3,
                  shrinkage = 0.5, cv.folds = 3, n.cores = 1),
  adaboost = boost(left ~ x + plan, "adaboost"),
  multinomial = boost(size ~ x + plan + spend, "multinomial"),
  more = gbm.more(gbm(spend ~ x + plan, "gaussian", holes, n.trees = 4), 3),
  xy = gbm.fit(holes[c("x", "plan", "size")], holes$left, n.trees = 12, n.minobsinnode = 3)
)))
record("boosted.RData", boosted, function(fit) {
  rows <- if (is.null(fit$Terms)) newdata[fit$var.names] else newdata
  scores <- function(...) as.data.frame(matrix(suppressMessages(predict(fit, rows, ...)), nrow(rows)))
  list(link = scores(), response = scores(type = "response"), early = scores(n.trees = 2),
       printed = shown(fit), summary = summary(fit, plotit = FALSE), tree = pretty.gbm.tree(fit, 3),
       effect = plot(fit, 2, n.trees = fit$n.trees, continuous.resolution = 2, return.grid = TRUE))
}, list(
  tdist = boost(spend ~ x + plan, "tdist"),
  interaction = boost(spend ~ x * years, "gaussian")
))

# train

folds <- trainControl("cv", 3)
columns <- c("x", "monthly charge", "plan", "size", "vip")
scaled <- c("center", "scale")
tuned <- list(
  rpart = train(churn ~ x + plan * vip + log(years), rows, method = "rpart",
                trControl = trainControl("repeatedcv", 3, 2, classProbs = TRUE, savePredictions = TRUE,
                                         summaryFunction = twoClassSummary), metric = "ROC"),
  rpart_xy = train(rows[c(columns, "city", "joined")], rows$spend, method = "rpart2", preProcess = scaled,
                   trControl = trainControl("boot", 4, selectionFunction = "oneSE")),
  rf = train(plan ~ x + spend + city + joined, rows, method = "rf", ntree = 7, preProcess = scaled,
             trControl = trainControl("cv", 3, sampling = "up", returnResamp = "all")),
  rf_xy = train(rows[c(columns, "city")], rows$spend, method = "rf", ntree = 5,
                trControl = trainControl("oob")),
  on_a_level = train(spend ~ ordered(ceiling(years) %% 5), rows, method = "rf", ntree = 5, nodesize = 1,
                     trControl = trainControl("none")),
  glm = train(churn ~ x + plan + size, holes, method = "glm", na.action = na.pass,
              preProcess = c(scaled, "medianImpute"), trControl = trainControl("LGOCV", 3)),
  glm_xy = train(rows[c(columns, "city")], rows$churn, method = "glm", preProcess = "scale",
                 trControl = trainControl("cv", 3, trim = TRUE)),
  lm = train(spend ~ poly(years, 2) + ns(w, 2) + x * plan + twice + `monthly charge`, rows, method = "lm",
             trControl = trainControl("LOOCV")),
  gbm = train(churn ~ x + plan + years, rows, method = "gbm", verbose = FALSE, trControl = folds,
              tuneGrid = expand.grid(n.trees = c(4, 8), interaction.depth = 1:2, shrinkage = 0.3,
                                     n.minobsinnode = 3)),
  gbm_xy = train(rows[c("x", "size", "spend")], rows$plan, method = "gbm", verbose = FALSE,
                 preProcess = scaled, trControl = trainControl("none"),
                 tuneGrid = data.frame(n.trees = 5, interaction.depth = 2, shrinkage = 0.3, n.minobsinnode = 3)),
  lm_xy = train(as.matrix(rows[c("x", "years")]), rows$spend, method = "lm", preProcess = "center",
                trControl = trainControl("none"))
)
once <- trainControl("none")
record("tuned.RData", tuned, function(fit) {
  is_formula <- !is.null(fit$terms)
  known <- if (anyNA(fit$trainingData)) newdata else na.omit(newdata)
  given <- if (is_formula) known else known[fit$finalModel$xNames]
  predicted <- data.frame(raw = predict(fit, given, na.action = na.pass), row = as.integer(rownames(known)) - 1L)
  if (fit$modelType == "Classification") {
    predicted <- cbind(predicted, predict(fit, given, type = "prob", na.action = na.pass))
  }
  list(predicted = predicted, printed = shown(fit), results = fit$results,
       resample = as.data.frame(fit$resample), pred = as.data.frame(fit$pred),
       confusion = if (is.null(fit$resampledCM)) data.frame() else shown(confusionMatrix(fit)))
}, list(
  lost_text = train(rows[c("x", "city")], rows$churn, method = "rf", ntree = 1,
                    trControl = trainControl("none", returnData = FALSE)),
  knn = train(churn ~ x, rows, method = "knn", trControl = once),
  pca = train(spend ~ x + years, rows, method = "lm", preProcess = "pca", trControl = once),
  removed = train(spend ~ x + twice + years, rows, method = "lm", preProcess = "corr", trControl = once),
  bounded = train(spend ~ x, rows, method = "lm", trControl = trainControl("none", predictionBounds = c(8, NA)))
))

# Records what R's stats and car say of lm and glm fits.
# Run from the project's root: Rscript tests/stats/reference/record_linear_models.R
source("tests/reference/datasets.R")

# Without a family, it is an lm.
model <- function(data, formula, family = NULL, ...) {
  list(data = data, options = c(list(formula = formula), family = family, list(...)))
}

fitted_model <- function(model) {
  assign("rows", load_dataset(model$data), globalenv())
  if (model$data == "wa_churn") assign("rows", na.omit(rows), globalenv())
  learner <- if (is.null(model$options$family)) quote(lm) else quote(glm)
  arguments <- lapply(model$options, function(own) if (is.list(own)) own else str2lang(own))
  eval(as.call(c(learner, arguments, data = quote(rows))), globalenv())
}

# NULL where R stops.
shown <- function(value) {
  tryCatch(paste(capture.output(print(value)), collapse = "\n"), error = function(e) NULL)
}
numbers <- function(value) tryCatch(unname(as.matrix(value)), error = function(e) NULL)
both <- function(value) {
  if (!inherits(try(value, silent = TRUE), "try-error")) list(text = shown(value), numbers = numbers(value))
}

singles <- list(
  model("Boston", "medv ~ ."),
  model("Boston", "medv ~ . - age - indus"),
  model("Boston", "log(medv) ~ poly(lstat, 3) + rm * factor(chas)"),
  model("iris", "Sepal.Length ~ Species * Petal.Width + Sepal.Width"),
  model("iris", "Sepal.Length ~ 0 + Species + Petal.Width"),
  model("cu.summary", "Price ~ Mileage + Type + Reliability"),
  model("birthwt", "bwt ~ age + ordered(race) + smoke + offset(10 * lwt)", weights = "age"),
  model("airquality", "Ozone ~ Solar.R + Wind + Temp", subset = "Month > 5"),
  model("mtcars", "mpg ~ wt + I(2 * wt) + hp"),
  model("mtcars", "I(mpg / 1e4) ~ I(disp * 1e6) + qsec"),
  model("mtcars", "mpg ~ wt + factor(carb)"),
  model("mtcars", "qsec ~ drat"),
  model("mtcars", "mpg ~ 1"),
  model("wa_churn", "churn ~ tenure + contract + internet_service + monthly_charges + paperless_billing", "binomial"),
  model("kyphosis", "Kyphosis ~ .", "binomial"),
  model("kyphosis", "Kyphosis ~ poly(Age, 2) + Number * Start", "binomial(link = probit)"),
  model("kyphosis", "Kyphosis ~ Age + Start", "quasibinomial"),
  model("kyphosis", "Kyphosis ~ 1", "binomial"),
  model("birthwt", "low ~ age + lwt + factor(race) * smoke", "binomial", weights = "ftv + 1"),
  model("birthwt", "bwt ~ lwt + factor(race) + smoke", "gaussian"),
  model("birthwt", "bwt ~ lwt + smoke", "Gamma(link = log)", weights = "age"),
  model("birthwt", "bwt ~ lwt + factor(race)", "Gamma"),
  model("Insurance", "Claims ~ District + Group + Age + offset(log(Holders))", "poisson"),
  model("Insurance", "Claims ~ District + Group", "quasipoisson", offset = "log(Holders)"),
  model("Insurance", "cbind(Claims, Holders - Claims) ~ District + Age", "binomial"),
  model("mtcars", "am ~ wt + I(2 * wt) + drat", "binomial"),
  model("mtcars", "carb ~ 0 + hp + wt", "poisson"),
  model("iris", "Sepal.Length ~ Species * Petal.Width", contrasts = list(Species = "contr.sum"))
)

single <- function(model) {
  fit <- fitted_model(model)
  first <- function(values) I(unname(head(values, 32)))
  c(model, list(
    tables = list(
      anova = both(anova(fit)),
      anova_chisq = both(anova(fit, test = "Chisq")),
      anova_f = both(anova(fit, test = "F")),
      drop1 = both(drop1(fit)),
      drop1_chisq = both(drop1(fit, test = "Chisq")),
      drop1_f = both(drop1(fit, test = "F", k = 3)),
      confint = both(confint(fit)),
      confint_first = both(confint(fit, 1, level = 0.9)),
      confint_default = both(confint.default(fit, level = 0.999)),
      coef = both(coef(fit)),
      coef_summary = both(coef(summary(fit))),
      vcov = both(vcov(fit)),
      logLik = both(logLik(fit)),
      vif = both(car::vif(fit))
    ),
    scalars = list(AIC = AIC(fit), BIC = BIC(fit), deviance = deviance(fit), nobs = nobs(fit)),
    by_row = list(
      fitted = first(fitted(fit)),
      resid = first(resid(fit)),
      hatvalues = first(hatvalues(fit)),
      rstandard = first(rstandard(fit)),
      rstudent = first(rstudent(fit)),
      cooks_distance = first(cooks.distance(fit))
    )
  ))
}

series <- function(data, formulas, ...) lapply(formulas, function(own) model(data, own, ...))
comparisons <- list(
  series("Boston", c("medv ~ lstat", "medv ~ lstat + I(lstat^2)", "medv ~ . + I(lstat^2)")),
  series("mtcars", c("mpg ~ wt + hp + qsec", "mpg ~ wt", "mpg ~ hp"), weights = "carb"),
  series("mtcars", c("mpg ~ wt", "mpg ~ drat + qsec")),
  series("kyphosis", c("Kyphosis ~ 1", "Kyphosis ~ Start", "Kyphosis ~ .^2"), "binomial"),
  series("kyphosis", c("Kyphosis ~ .", "Kyphosis ~ Age"), "binomial"),
  series("Insurance", c("Claims ~ Age", "Claims ~ Age + Group"), "quasipoisson", offset = "log(Holders)"),
  series("birthwt", c("bwt ~ lwt", "bwt ~ lwt + factor(race)"), "gaussian")
)

comparison <- function(models) {
  fits <- lapply(models, fitted_model)
  one <- fits[[1]]
  two <- fits[[2]]
  with_test <- function(...) both(do.call(anova, c(fits, list(...))))
  list(models = unname(models), tables = list(
    anova = with_test(), chisq = with_test(test = "Chisq"), lrt = with_test(test = "LRT"),
    f = with_test(test = "F"), AIC = both(AIC(one, two)), BIC = both(BIC(one, two))
  ))
}

search <- function(model, ...) list(model = model, arguments = list(...))
searches <- list(
  search(model("mtcars", "mpg ~ .")),
  search(model("mtcars", "mpg ~ . - wt"), k = log(32), test = "F"),
  search(model("mtcars", "mpg ~ 1"), scope = "~ wt + hp + qsec + factor(cyl)", direction = "forward"),
  search(model("mtcars", "mpg ~ wt + drat + hp"), scope = "~ .^2"),
  search(model("mtcars", "mpg ~ wt + I(2 * wt) + drat")),
  search(model("mtcars", "mpg ~ wt + drat"), scope = "~ . + I(2 * wt) + hp", test = "Chisq"),
  search(model("mtcars", "qsec ~ drat")),
  search(model("mtcars", "mpg ~ wt"), direction = "forward"),
  search(model("mtcars", "mpg ~ ."), direction = "both", steps = 2),
  search(model("Boston", "medv ~ ."), direction = "both"),
  search(model("iris", "Sepal.Length ~ 0 + Species * Petal.Width + Sepal.Width")),
  search(model("airquality", "Ozone ~ Wind + Temp + Day + Month", weights = "Temp")),
  search(model("birthwt", "low ~ age + lwt + factor(race) + smoke + ptl + ht + ui + ftv", "binomial"),
         scope = list(lower = "~ age", upper = "~ .^2")),
  search(model("birthwt", "low ~ age + ftv + smoke", "binomial"), scope = list(lower = "~ ftv"), test = "Chisq"),
  search(model("birthwt", "bwt ~ age + lwt + ftv", "gaussian"), scope = "~ . + smoke", test = "F"),
  search(model("birthwt", "bwt ~ age + lwt + ftv", "Gamma(link = log)"), scope = "~ . + smoke"),
  search(model("Insurance", "Claims ~ offset(log(Holders))", "poisson"), scope = "~ District * Group * Age"),
  search(model("birthwt", "bwt ~ factor(ftv) + factor(race)",
               contrasts = list(`factor(race)` = "contr.helmert", `factor(ftv)` = "contr.sum")),
         scope = "~ . + factor(race) * smoke + poly(lwt, 2)"),
  search(model("wa_churn", "churn ~ .", "binomial"), direction = "both")
)

searched <- function(search) {
  fit <- fitted_model(search$model)
  arguments <- search$arguments
  if (is.character(arguments$scope)) arguments$scope <- as.formula(arguments$scope)
  if (is.list(arguments$scope)) arguments$scope <- lapply(arguments$scope, as.formula)
  trace <- capture.output(found <- do.call(step, c(list(fit), arguments)))
  added <- function(test) if (inherits(arguments$scope, "formula")) both(add1(fit, arguments$scope, test = test))
  c(search, list(
    trace = paste(trace, collapse = "\n"), path = shown(found$anova), coefficients = as.list(coef(found)),
    add1 = list(none = added("none"), Chisq = added("Chisq"), F = added("F"))
  ))
}

recorded <- suppressMessages(suppressWarnings(list(
  singles = lapply(singles, single),
  comparisons = lapply(comparisons, comparison),
  searches = lapply(searches, searched)
)))
file <- gzfile("tests/stats/reference/linear_models.json.gz", "w", compression = 9)
writeLines(jsonlite::toJSON(recorded, digits = I(12), na = "null", null = "null", auto_unbox = TRUE), file)
close(file)

# Records R's lm. Run from the project's root: Rscript tests/models/lm/reference/record.R
source("tests/reference/datasets.R")

case <- function(data, formula, ...) list(data = data, formula = formula, options = list(...))

cases <- list(
  case("Boston", "medv ~ ."),
  case("Boston", "medv ~ lstat * age + I(lstat^2)"),
  case("Boston", "log(medv) ~ poly(lstat, 5) + log(rm)"),
  case("wa_churn", "total_charges ~ . - churn"),
  case("iris", "Sepal.Length ~ ."),
  case("iris", "Sepal.Length ~ 0 + Species + Petal.Width"),
  case("iris", "Species == 'setosa' ~ Sepal.Width"),
  case("airquality", "Ozone ~ . - Day"),
  case("airquality", "Ozone ~ Wind", weights = "Solar.R"),
  case("cu.summary", "Price ~ Mileage + Type + Reliability"),
  case("birthwt", "bwt ~ factor(race)/(age + lwt)", weights = "lwt / 100"),
  case("birthwt", "bwt ~ age + ordered(race)", weights = "ftv", subset = "age > 20"),
  case("birthwt", "bwt ~ factor(race):factor(smoke)"),
  case("birthwt", "bwt ~ age + offset(10 * lwt)"),
  case("birthwt", "bwt ~ 0 + age", offset = "10 * lwt", weights = "age"),
  case("mtcars", "mpg ~ wt + I(2 * wt) + hp"),
  case("mtcars", "mpg ~ wt + I(wt + hp / 1e12) + qsec"),
  case("mtcars", "mpg ~ I(disp * 1e6) + I(wt / 1e6)"),
  case("mtcars", "I(mpg * 1e6) ~ wt"),
  case("mtcars", "I(mpg / 1e6) ~ drat"),
  case("mtcars", "qsec ~ drat"),
  case("mtcars", "mpg ~ wt", subset = "gear == 5"),
  case("mtcars", "mpg ~ wt + hp", subset = "cyl == 6", weights = "carb"),
  case("mtcars", "mpg ~ wt + hp + qsec + drat", subset = "gear == 5"),
  case("mtcars", "mpg ~ 1"),
  case("mtcars", "mpg ~ 0")
)

# The call is R's own source text, so it is left out.
after_call <- function(object) {
  lines <- capture.output(print(object))
  paste(lines[which(lines == "")[2]:length(lines)], collapse = "\n")
}

record <- function(case) {
  data <- load_dataset(case$data)
  arguments <- lapply(c(formula = case$formula, case$options), str2lang)
  fit <- eval(as.call(c(quote(lm), arguments, data = quote(data))))
  rows <- data[head(names(fitted(fit)), 5), ]
  predicted <- function(...) suppressWarnings(predict(fit, ...))
  summary <- summary(fit)
  c(case, list(
    names = I(as.character(names(coef(fit)))),
    coefficients = I(unname(coef(fit))),
    tests = unname(summary$coefficients),
    numbers = summary[intersect(c("sigma", "r.squared", "adj.r.squared", "fstatistic", "df"), names(summary))],
    residuals = I(unname(head(residuals(fit), 5))),
    predictions = I(unname(predicted(rows))),
    intervals = if (fit$rank && fit$df.residual) list(
      errors = unname(predicted(rows, se.fit = TRUE)$se.fit),
      confidence = unname(predicted(rows, interval = "confidence", level = 0.9)),
      prediction = unname(predicted(rows, interval = "prediction", weights = 1:5))
    ),
    print = after_call(fit),
    summary = after_call(summary)
  ))
}

file <- gzfile("tests/models/lm/reference/lm.json.gz", "w", compression = 9)
writeLines(
  jsonlite::toJSON(lapply(cases, record), digits = I(17), na = "null", null = "null", auto_unbox = TRUE),
  file
)
close(file)

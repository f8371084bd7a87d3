# Records R's glm. Run from the project's root: Rscript tests/models/glm/reference/record.R
source("tests/reference/datasets.R")

case <- function(data, formula, family = "gaussian", ...) {
  list(data = data, formula = formula, family = family, options = list(...))
}

cases <- list(
  case("mlc_churn", "churn ~ .", "binomial"),
  case("wa_churn", "churn ~ .", "binomial"),
  case("kyphosis", "Kyphosis ~ poly(Age, 2) + Number + I((Start > 12) * (Start - 12))", "binomial"),
  case("kyphosis", "Kyphosis ~ .^2", "binomial(link = probit)"),
  case("kyphosis", "Kyphosis ~ scale(Age) + Start", "binomial('cloglog')"),
  case("kyphosis", "Kyphosis ~ Start", "binomial(link = cauchit)"),
  case("kyphosis", "Kyphosis == 'present' ~ cut(Age, c(0, 50, 120, Inf)) + I(Start > 8)", "quasibinomial"),
  case("birthwt", "low ~ age + lwt + factor(race) * smoke", "binomial", weights = "ftv + 1"),
  case("birthwt", "low ~ lwt + ordered(race)", "binomial", subset = "age > 20", weights = "ftv"),
  case("birthwt", "bwt ~ factor(race):factor(smoke)"),
  case("birthwt", "bwt ~ factor(race) + factor(race):factor(smoke)"),
  case("birthwt", "bwt ~ factor(race):age + factor(race):factor(smoke)"),
  case("birthwt", "bwt ~ factor(race) + factor(smoke) - 1"),
  case("birthwt", "bwt ~ 0 + age + I(smoke == 1) + factor(race):lwt"),
  case("birthwt", "bwt ~ 0 + age:factor(race) + lwt:factor(smoke)"),
  case("birthwt", "bwt ~ age %in% factor(race)"),
  case("birthwt", "bwt ~ factor(race)/(age + lwt)", weights = "lwt / 100"),
  case("birthwt", "bwt ~ poly(age, 2) * factor(race)", "Gamma"),
  case("birthwt", "bwt ~ lwt + smoke", "Gamma(link = log)", weights = "age"),
  case("birthwt", "bwt ~ lwt + smoke", "gaussian(link = log)"),
  case("birthwt", "smoke == 1 ~ age"),
  case("Insurance", "Claims ~ District + Group + Age + offset(log(Holders))", "poisson"),
  case("Insurance", "Claims ~ District + Group", "quasipoisson", offset = "log(Holders)"),
  case("Insurance", "cbind(Claims, Holders - Claims) ~ District + Age", "binomial"),
  case("Insurance", "cbind(Claims, Holders - Claims) ~ Age", "binomial", weights = "as.numeric(District)"),
  case("Insurance", "Claims / Holders ~ Group * Age", "binomial", weights = "Holders"),
  case("Insurance", "Claims ~ Age", "poisson(link = sqrt)", subset = "Age != '<25'"),
  case("solder", "skips ~ Opening + Solder + Mask + PadType + Panel", "poisson"),
  case("airquality", "log(Ozone) ~ . - Day"),
  case("airquality", "Ozone ~ Temp + Wind", "poisson", weights = "Solar.R"),
  case("cu.summary", "Price ~ Mileage + Type + Reliability"),
  case("iris", "Sepal.Length ~ ."),
  case("mtcars", "am ~ wt + I(2 * wt) + hp", "binomial"),
  case("mtcars", "mpg ~ qsec + drat + gear", subset = "cyl == 8"),
  case("mtcars", "mpg ~ I(disp * 1e6) + I(wt / 1e6)"),
  case("mtcars", "carb ~ 1", "poisson"),
  case("mtcars", "carb ~ 0 + offset(log(wt))", "poisson"),
  case("mtcars", "carb ~ hp", "poisson(link = identity)"),
  case("iris", "Species == 'setosa' ~ Petal.Length", "binomial"),
  case("mtcars", "vs ~ factor(cyl)", "binomial")
)

# The call is R's own source text, so it is left out.
after_call <- function(object) {
  lines <- capture.output(print(object))
  paste(lines[grep("^(No )?[Cc]oefficients", lines)[1]:length(lines)], collapse = "\n")
}

record <- function(case) {
  data <- load_dataset(case$data)
  arguments <- lapply(c(formula = case$formula, family = case$family, case$options), str2lang)
  fit <- suppressWarnings(eval(as.call(c(quote(glm), arguments, data = quote(data)))))
  rows <- data[head(names(fitted(fit)), 5), ]
  first <- function(values) I(unname(head(values, 5)))
  predicted <- function(...) suppressWarnings(predict(fit, rows, ...))
  types <- c("deviance", "pearson", "working", "response")
  c(case, list(
    names = I(as.character(names(coef(fit)))),
    coefficients = I(unname(coef(fit))),
    errors = I(unname(summary(fit)$coefficients[, 2])),
    numbers = fit[c("deviance", "null.deviance", "aic", "df.residual", "df.null", "iter", "rank")],
    link = first(predicted()),
    response = first(predicted(type = "response")),
    response_errors = if (fit$rank) first(predicted(type = "response", se.fit = TRUE)$se.fit),
    terms = if (fit$rank > 1) as.list(as.data.frame(predicted(type = "terms"))),
    residuals = sapply(types, function(type) first(residuals(fit, type)), simplify = FALSE),
    print = after_call(fit),
    summary = after_call(summary(fit))
  ))
}

file <- gzfile("tests/models/glm/reference/glm.json.gz", "w", compression = 9)
writeLines(
  jsonlite::toJSON(lapply(cases, record), digits = I(17), na = "null", null = "null", auto_unbox = TRUE),
  file
)
close(file)

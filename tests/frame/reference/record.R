# Records how R reads formulas. Run from the project's root: Rscript tests/frame/reference/record.R
library(survival)

data <- data.frame(
  y = c(1.5, 2, 3, 4, 5, 6, 7, 9),
  a = c(1L, 2L, 3L, NA, 5L, 8L, 13L, 1000L),
  b = c(0.5, -2.5, NA, 4, 2.675, 100000, 0, 1.25),
  x = c(3, 1, 4, 1.5, 9, 2.6, 5, 3.5),
  g = factor(c("u", "w", "v", "u", NA, "w", "v", "u"), levels = c("w", "u", "v")),
  o = ordered(c("lo", "hi", "mid", "lo", "hi", "mid", "lo", NA), levels = c("lo", "mid", "hi")),
  t = c("pear", "fig", NA, "apple", "fig", "pear", "12", "fig"),
  f = c(TRUE, FALSE, NA, TRUE, TRUE, FALSE, FALSE, TRUE),
  `my col` = 8:1,
  check.names = FALSE
)

formulas <- c(
  "y ~ .", "y ~ . - a - b", "log(y) ~ .", "scale(y) ~ .", "y/a ~ .", "a > 3 ~ b", "y ~ x + .",
  "cbind(y, `my col`) ~ .", "~ .", "y ~ . - a + a", "y ~ a:b + x", "y ~ a + b + b:a", "y ~ a*b*x",
  "y ~ b*a - a", "y ~ (a + b + x)^2", "y ~ (a + b + x + g)^3 - a:b", "y ~ (a + b)^5", "y ~ .^2",
  "y ~ (a + b) * (x + g)", "y ~ (a + b):(x + g)", "y ~ a/b", "y ~ a/b/x", "y ~ (a + b)/x",
  "y ~ a/(b + x)", "y ~ a %in% g", "y ~ a + b %in% (g + x)", "y ~ a:a", "y ~ a*b/x", "y ~ g:.",
  "y ~ a + b - 1", "y ~ -1 + a", "y ~ 0 + a", "y ~ a + 0 + 1", "y ~ a - 0", "y ~ 1", "y ~ (a - 1)",
  "y ~ a + (b - a)", "y ~ . - (a + b)", "y ~ -a + b", "y ~ a + offset(log(x))", "y ~ (a + b)**2",
  "y ~ I(a ^ 2) + I(a / b) + I(a*b+1)", "y ~ I(x*100000) + I(x+.5) + I(x-1e-4) + I(2L*x)",
  "y ~ I(g=='u') + I(a%%2) + I(a%/%2) + I(a%in%1:3) + I(!f) + I(-x) + I((a+b)/2)",
  "y ~ cut(x,breaks=c(0,2,9),right=FALSE) + log(`my col`) + `my col`:a", "y ~ (a > 3) + b",
  "y ~ a*b - a:b", "y ~ x:b:a + a:x", "y ~ (a*b)*(x*g)", "y ~ (a*b + x)^2", "y ~ (a + b - 1):x",
  "y ~ a + b - (b + 1)", "y ~ 0 + a - (b - 1)", "y ~ 0 + a - b"
)

expressions <- c(
  "a^2", "a^2 + b", "-a^2", "2^-a", "2^x^0.5", "x**2", "a - b - x", "a / x * b", "-a %% 3",
  "b %% 2", "b %/% 2", "a %in% 1:3", "a %in% c(1, NA)", "g %in% c('u', 'v')", "!g %in% 'u'",
  "a > 3", "a > 3 & b < 2", "a > 3 | b < 2", "!f", "!a > 3", "f & NA", "f | TRUE", "xor(f, a > 2)",
  "f + 1", "f == T", "g == 'u'", "g != t", "t < 'g'", "o >= 'mid'", "a == '5'", "x * pi",
  "log(x)", "log(a, 10)", "log(x, 2)", "log(base = 3, x)", "log10(x)", "log2(x)", "log1p(x)",
  "sqrt(b)", "exp(x)", "expm1(x)", "abs(b)", "sign(b)", "floor(b)", "ceiling(b)", "trunc(b)",
  "round(b)", "round(b, 2)", "round(a, -1)", "signif(b, 2)", "sin(x)", "atan(x)", "tanh(x)",
  "lgamma(x)", "gamma(x)", "plogis(x)", "qlogis(x / 10)", "pnorm(x)", "qnorm(x / 10)",
  "pmin(a, b)", "pmax(a, b, 2, na.rm = TRUE)", "is.na(a)", "is.na(g)", "is.finite(1 / b)",
  "ifelse(a > 3, x, 0)", "ifelse(f, 'y', 'n')", "ifelse(is.na(t), 'none', t)",
  "x - mean(x)", "a / sd(a, na.rm = TRUE)", "x > median(x)", "x / max(x) - min(x)",
  "x / sum(x) * var(x)", "scale(a)", "scale(x, center = FALSE)", "scale(x, scale = FALSE)",
  "scale(x, 2, 4)", "poly(x, 3)", "poly(x, degree = 2, raw = TRUE)", "cbind(a, 2 * b)",
  "Surv(x, f)", "Surv(x, f + 1)", "Surv(x, x + y, f)", "Surv(x)", "Surv(time = x, event = a > 2)",
  "factor(a)", "factor(b)", "factor(f)", "as.factor(t)", "factor(g)", "factor(o)",
  "factor(a, levels = c(3, 1))", "factor(f, labels = c('no', 'yes'))", "ordered(a)",
  "factor(g, c('u', 'v', 'w'), c('A', 'B', 'B'))", "relevel(g, 'v')", "relevel(g, ref = 2)",
  "relevel(factor(t), ref = 'fig')", "droplevels(g)", "interaction(g, f)",
  "interaction(g, o, drop = TRUE, sep = '_')", "cut(x, 3)", "cut(b, 4)", "cut(a, c(0, 2, Inf))",
  "cut(b, c(-Inf, 0, Inf))", "cut(x, c(1, 3, 9), include.lowest = TRUE)",
  "cut(x, c(1, 3, 9), right = FALSE, include.lowest = TRUE)", "cut(x, 2, labels = c('s', 'l'))",
  "cut(x, seq(0, 10, 2.5), labels = FALSE)", "cut(x, quantile(x), include.lowest = TRUE)",
  "cut(a, c(0, 1000.1, 1000.2), ordered_result = TRUE)", "cut(x, seq(from = 0, to = 9, by = 3))",
  "as.numeric(g)", "as.numeric(t)", "as.numeric(f)", "as.integer(b)", "as.numeric(factor(a))",
  "as.numeric(as.character(factor(a)))", "as.logical(b)", "toupper(t)", "substr(t, 1, 2)", "nchar(t)"
)

record_formula <- function(text) {
  found <- terms(as.formula(text), data = data)
  list(text = text, terms = I(attr(found, "term.labels")), intercept = attr(found, "intercept") == 1)
}

record_expression <- function(text) {
  value <- suppressWarnings(eval(str2lang(text), data))
  list(
    text = text,
    label = deparse1(str2lang(text)),
    levels = if (is.factor(value)) I(levels(value)),
    ordered = is.ordered(value),
    is_logical = is.logical(value),
    values = if (is.factor(value) || is.character(value)) as.character(value) else as.numeric(unclass(value))
  )
}

recorded <- list(
  data = data,
  formulas = lapply(formulas, record_formula),
  expressions = lapply(expressions, record_expression)
)
file <- gzfile("tests/frame/reference/formulas.json.gz", "w", compression = 9)
writeLines(
  jsonlite::toJSON(recorded, dataframe = "columns", digits = I(17), na = "null", null = "null", auto_unbox = TRUE),
  file
)
close(file)

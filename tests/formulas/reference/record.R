# Records R's splines, contrasts and updated formulas.
# Run from the project's root: Rscript tests/formulas/reference/record.R
library(splines)
library(rpart)
set.seed(1)

n <- 60
data <- data.frame(
  x = round(runif(n, 1, 9), 2),
  z = c(rep(0, 24), round(runif(16, 1, 7), 1), rep(8, 20))[sample(n)],
  g = factor(sample(c("w", "u", "v", "t"), n, TRUE), levels = c("w", "u", "v", "t")),
  o = ordered(sample(c("lo", "mid", "hi"), n, TRUE), levels = c("lo", "mid", "hi")),
  f = runif(n) > 0.5
)
data$y <- round(sin(data$x) + as.integer(data$g) / 2 + rnorm(n, sd = 0.3), 2)
data$x[c(3, 17)] <- NA
data$g[5] <- NA
new <- data[6:13, ]
new$x <- c(-2, min(data$x, na.rm = TRUE), 3, 5.5, max(data$x, na.rm = TRUE), 12, NA, 7)
new$z <- c(-1, 0, 8, 9, 3, NA, 0.2, 7.9)
new$g[4] <- NA

right_sides <- c(
  "bs(x)", "bs(x, 5)", "bs(x, df = 6, degree = 2)", "bs(x, knots = c(6, 3))", "bs(x, 3, degree = 1)",
  "bs(x, degree = 1)", "bs(x, df = 6, intercept = TRUE) - 1", "bs(x, knots = c(4, 4, 6))",
  "bs(x, df = 5, Boundary.knots = c(2, 8))", "bs(x, knots = 5, Boundary.knots = c(0, 10))",
  "bs(x, df = 2)", "bs(z, df = 7)", "splines::bs(x, df = 4) + g", "bs(log(z + 3), 4)",
  "ns(x)", "ns(x, 2)", "ns(x, df = 5)", "ns(x, knots = c(3, 6))", "ns(z, 5)",
  "ns(x, df = 4, intercept = TRUE) - 1", "ns(x, intercept = TRUE) - 1", "splines::ns(x, 3) * f",
  "ns(x, df = 3, Boundary.knots = c(2, 8))", "ns(x, knots = quantile(x, c(0.3, 0.7), na.rm = TRUE))",
  "C(g)", "C(o)", "C(g, sum)", "C(g, contr.sum)", "C(g, 'contr.sum')", "C(g, contr.sum(4))",
  "C(g, helmert)", "C(g, contr.helmert, how.many = 2)", "C(g, poly)", "C(g, contr.poly, 1)",
  "C(g, contr.poly, scores = c(1, 2, 5, 9))", "C(g, contr.poly(4, c(-1, 2, 5, 9)))",
  "C(g, SAS)", "C(g, contr.SAS)", "C(g, contr.SAS(4))", "C(o, treatment)", "C(g, base = 2)",
  "C(g, contr.treatment, base = 3)", "C(g, contr.treatment(4, base = 2))", "C(f, sum)",
  "C(g, contr.treatment(levels(g), 2))", "C(g, sum) - 1", "C(g, sum) * C(f, helmert)",
  "C(g, sum):x", "x + C(g, sum):x", "ns(x, 2) * C(o, sum)", "C(factor(z > 4), sum)"
)

record_fit <- function(right, contrasts = NULL) suppressWarnings({
  fit <- glm(as.formula(paste("y ~", right)), data = data, contrasts = contrasts)
  list(
    right = right, contrasts = contrasts, names = I(names(coef(fit))), coefficients = I(unname(coef(fit))),
    first_rows = unname(head(model.matrix(fit), 3)), predictions = unname(predict(fit, new))
  )
})

olds <- c("y ~ .", "y + x ~ g*o + offset(z) - 1")
changes <- c(
  ". ~ . - g", "~ . + w", "log(.) ~ .", ". ~ 1", ". ~ . - 1", ". ~ . + 1", ". ~ .^2", ". ~ .:w",
  ". ~ w + .", ". ~ . + offset(v)", ". ~ log(.)", ". * 2 ~ .", "-. ~ .", ". ~ . - .", "w ~ . - g:o",
  ". ~ I(.^2)", ". ~ . + `my col` + I(w*1e5)", ". ~ . * w - o"
)
record_update <- function(old, change) {
  new <- update(formula(terms(as.formula(old), data = data)), as.formula(change))
  list(old = old, change = change, new = deparse1(new))
}
updates <- expand.grid(old = olds, change = changes, stringsAsFactors = FALSE)

random_terms <- function(depth) {
  if (depth == 0) return(sample(c("x", "z", "g", "o", "f", "log(x)", "."), 1))
  operator <- sample(c("+", "+", "+", "-", "*", ":", "/", "%in%", "^"), 1)
  if (operator == "^") return(sprintf("(%s)^%d", random_terms(depth - 1), sample(2:3, 1)))
  text <- paste(random_terms(sample(depth, 1) - 1), operator, random_terms(depth - 1))
  if (runif(1) < 0.5) sprintf("(%s)", text) else text
}
record_terms <- function(text) {
  expanded <- terms(as.formula(text), data = data)
  list(text = text, terms = I(labels(expanded)), intercept = attr(expanded, "intercept") == 1)
}
endings <- c("", "", "", " - 1", " + 0", " + -x", " - (z + 1)", " + offset(z)")
texts <- replicate(as.integer(Sys.getenv("N_FORMULAS", 150)), paste0("y ~ ", random_terms(3), sample(endings, 1)))

tree <- rpart(y ~ splines::ns(x, 3) + bs(z) + C(g, contr.sum), data, minsplit = 6, cp = 0.001)
tree$functions <- NULL  # rpart's own code, which is not ours to keep
saveRDS(tree, "tests/formulas/reference/tree.rds")

recorded <- list(
  data = data,
  new = new,
  fits = c(
    lapply(right_sides, record_fit),
    list(record_fit("g + o + f", list(g = "contr.SAS", o = "contr.helmert", f = "contr.sum")))
  ),
  updates = unname(Map(record_update, updates$old, updates$change)),
  formulas = lapply(texts, record_terms),
  tree = list(variables = as.character(tree$frame$var), predictions = unname(suppressWarnings(predict(tree, new))))
)
file <- gzfile("tests/formulas/reference/formulas.json.gz", "w", compression = 9)
writeLines(
  jsonlite::toJSON(recorded, dataframe = "columns", digits = I(15), na = "null", null = "null", auto_unbox = TRUE),
  file
)
close(file)

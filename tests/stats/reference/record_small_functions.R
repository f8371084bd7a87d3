# Records tests, areas and accessors. Each case has the Python that must match it.
# From the project's root: Rscript tests/stats/reference/record_small_functions.R
set.seed(1)
printed <- function(x) paste(capture.output(print(x)), collapse = "\n")
case <- function(python, values, shown = NULL)
  list(python = python, values = I(as.character(sprintf("%.17g", values))), text = if (is.null(shown)) "" else printed(shown))
tested <- function(python, test, name) {
  test$data.name <- name
  case(python, unlist(test[c("statistic", "parameter", "p.value", "conf.int", "estimate")]), test)
}
py <- function(x) sprintf("[%s]", paste(ifelse(is.na(x), "None", x), collapse = ","))
sides <- c("two.sided", "less", "greater")
samples <- list()
for (n in c(3, 4, 5, 11, 12, 60)) {
  x <- c(round(rexp(n), 2), NA); y <- c(round(x[1:n] + rnorm(n), 2), 1); side <- sides[n %% 3 + 1]
  samples <- c(samples, list(
    tested(sprintf("cor_test(%s, %s, '%s', conf_level=0.9)", py(x), py(y), side), cor.test(x, y, side, conf.level = 0.9), "x and y"),
    tested(sprintf("shapiro_test(%s)", py(x)), shapiro.test(x), "x")))
}
tables <- c(list(c(12, 6, 7, 7), c(3, 1, 1, 3), c(5, 0, 1, 4), c(0, 4, 6, 2), c(300, 420, 510, 600)),
            lapply(1:19, function(i) rpois(4, 6)))
fisher <- lapply(seq_along(tables), function(i) {
  m <- matrix(tables[[i]], 2); side <- sides[max(1, i %% 4)]
  tested(sprintf("fisher_test([%s, %s], alternative='%s')", py(m[1, ]), py(m[2, ]), side), fisher.test(m, alternative = side), "x")
})
areas <- lapply(1:30, function(i) {
  y <- c(0, 1, rbinom(18, 1, 0.5)); s <- sample(i, 20, TRUE)
  # With several large ties the areas differ: see docs/differences-from-r.md.
  if (sum(table(s[y == 1]) > 2) > 1) return(NULL)
  case(sprintf("performance(prediction(%s, %s, [0, 1]), 'aucpr').y_values", py(s), py(y)),
       ROCR::performance(ROCR::prediction(s, y), "aucpr")@y.values[[1]])
})
line <- lm(Petal.Width ~ Species, iris); gamma <- glm(Petal.Width ~ Species, Gamma, iris)
counts <- with(iris, table(a = Species, b = Sepal.Width > 3)); auc <- caTools::colAUC(iris[1:2], iris$Species)
shown <- function(python, x) case(python, x, x)
others <- list(
  case("sigma(line)", sigma(line)), case("sigma(gamma)", sigma(gamma)),
  case("extractAIC(line)", extractAIC(line)), case("extractAIC(gamma, k=3)", extractAIC(gamma, k = 3)),
  case("margin_table(counts)", margin.table(counts)), shown("margin_table(counts, 1)", margin.table(counts, 1)),
  shown("margin_table(counts, [2, 1])", margin.table(counts, 2:1)), shown("colAUC(iris.iloc[:, :2], iris.Species)", auc))
writeLines(jsonlite::toJSON(list(samples = samples, fisher = fisher, others = c(Filter(length, areas), others)), auto_unbox = TRUE),
           "tests/stats/reference/small_functions.json")

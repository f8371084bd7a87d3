# Records tables, summaries, chi-squared and t tests. Each case has the Python that must match it.
# From the project's root: Rscript tests/stats/reference/record_tables.R
set.seed(1)
n <- 60
holes <- function(x) replace(x, sample(length(x), 3), NA)
d <- data.frame(
  a = sample(c("no", "Yes"), n, TRUE), b = sample(c("u", "long level", "w"), n, TRUE),
  f = holes(factor(sample(letters[1:9], n, TRUE), letters[10:1])), k = sample(3L, n, TRUE),
  flag = holes(runif(n) < 0.4), x = round(rnorm(n, 50, 20), 2), y = holes(round(rexp(n), 3)),
  count = holes(sample(200000L, n)), day = holes(as.Date("2020-01-01") + sample(999, n)),
  time = as.POSIXct("2020-01-01", tz = "UTC") + sample(1e7, n), none = NA_real_,
  a_column_with_a_long_name = sample(5L, n, TRUE), wait = as.difftime(holes(1:n), units = "days")
)
ab <- with(d, table(a, b)); abk <- with(d, table(a, b, k)); one <- with(d, table(b))
printed <- function(x) paste(capture.output(print(x)), collapse = "\n")
shown <- function(python, value) list(python = python, text = printed(value))

printouts <- with(d, list(
  shown("table(Predicted=a, Actual=flag)", table(Predicted = a, Actual = flag)),
  shown("table(a, Size=k, useNA='always')", table(a, Size = k, useNA = "always")),
  shown("table(d[['a', 'b', 'k', 'flag']])", table(d[c("a", "b", "k", "flag")])),
  shown("table(a, f, flag, useNA='ifany')", table(a, f, flag, useNA = "ifany")),
  shown("prop_table(one)", prop.table(one)),
  shown("prop_table(ab)", prop.table(ab)),
  shown("prop_table(ab, 1)", prop.table(ab, 1)),
  shown("prop_table(ab, margin='b')", prop.table(ab, margin = "b")),
  shown("prop_table(table(f, a), 1)", prop.table(table(f, a), 1)),
  shown("prop_table(table(a, f), 2)", prop.table(table(a, f), 2)),
  shown("prop_table(abk, [1, 3])", prop.table(abk, c(1, 3))),
  shown("round(100 * prop_table(ab, 2), 1)", round(100 * prop.table(ab, 2), 1)),
  shown("(prop_table(one) * 100).round(2)", round(prop.table(one) * 100, 2)),
  shown("np.round(ab / 20 / 2, 2)", round(ab / 20 / 2, 2)),
  shown("ab / ab.to_numpy().sum()", ab / sum(ab)),
  shown("1 - one / len(d)", 1 - one / nrow(d)),
  shown("np.float64(0.5) * abk + abk", 0.5 * abk + abk),
  shown("ab.T", t(ab)),
  shown("one.sort_values(ascending=False)", sort(one, decreasing = TRUE)),
  shown("addmargins(one)", addmargins(one)),
  shown("addmargins(ab)", addmargins(ab)),
  shown("addmargins(ab, 1)", addmargins(ab, 1)),
  shown("addmargins(abk)", addmargins(abk)),
  shown("addmargins(table(flag, k, useNA='ifany'))", addmargins(table(flag, k, useNA = "ifany"))),
  shown("addmargins(prop_table(ab, 1), 2)", addmargins(prop.table(ab, 1), 2)),
  shown("addmargins(ab, FUN=np.mean)", addmargins(ab, FUN = mean, quiet = TRUE)),
  shown("xtabs('~ f', d)", xtabs(~f, d)),
  shown("xtabs('~ f', d, addNA=True)", xtabs(~f, d, addNA = TRUE)),
  shown("xtabs('~ f', d, drop_unused_levels=True)", xtabs(~f, d, drop.unused.levels = TRUE)),
  shown("xtabs('~ .', d[['a', 'b', 'k']])", xtabs(~., d[c("a", "b", "k")])),
  shown("xtabs('~ b + f', d, 'b != \"u\"')", xtabs(~ b + f, d, b != "u")),
  shown("xtabs('~ a + I(x > 50)', d, subset=k > 1)", xtabs(~ a + I(x > 50), d, subset = k > 1)),
  shown("xtabs('x ~ a + b', d)", xtabs(x ~ a + b, d)),
  shown("xtabs('y ~ a + b', d)", xtabs(y ~ a + b, d)),
  shown("xtabs('count ~ a + b + k', d, na_rm=True)", xtabs(count ~ a + b + k, d, na.rm = TRUE)),
  shown("chisq_test(table(a, b)).expected", chisq.test(ab)$expected),
  shown("chisq_test(a, b).residuals", chisq.test(a, b)$residuals),
  shown("summary(d)", summary(d)),
  shown("summary(d.iloc[:0, :6])", summary(d[0, 1:6])),
  shown("summary(d[['f', 'x']], maxsum=3, digits=2)", summary(d[c("f", "x")], maxsum = 3, digits = 2)),
  shown("summary(f, maxsum=4)", summary(f, maxsum = 4)),
  shown("summary(x, digits=3)", summary(x, digits = 3)),
  shown("summary([1, np.inf])", summary(c(1, Inf))),
  shown("summary(rt.data('iris'))", summary(iris))
))
printouts <- c(printouts, lapply(names(d), function(v) shown(sprintf("summary(%s)", v), summary(d[[v]]))))

numbers <- lapply(seq_len(as.integer(Sys.getenv("CASES", 80))), function(i) {
  x <- signif(rnorm(5, sample(0:3, 1)) * 10^(sample(-6:9, 1) + runif(5, 0, sample(0:6, 1))), sample(9, 1))
  list(x = x, alone = printed(summary(x)), framed = printed(summary(data.frame(x))))
})

tested <- function(python, test, name = test$data.name) {
  test$data.name <- name
  fields <- c("statistic", "parameter", "p.value", "conf.int", "estimate", "stderr", "observed",
              "expected", "residuals", "stdres")
  c(shown(python, test), list(values = lapply(test[intersect(fields, names(test))], as.vector)))
}
tests <- suppressWarnings(with(d, list(
  tested("chisq_test(ab)", chisq.test(ab), "a and b"),
  tested("chisq_test(a, flag)", chisq.test(a, flag)),
  tested("chisq_test(a, flag, correct=False)", chisq.test(a, flag, correct = FALSE)),
  tested("chisq_test(f, k)", chisq.test(f, k)),
  tested("chisq_test(table(f, a))", chisq.test(table(f, a)), "f and a"),
  tested("chisq_test([[10, 10], [20, 20]])", chisq.test(rbind(c(10, 10), c(20, 20))), "x"),
  tested("chisq_test([[10, 10], [20, 21]])", chisq.test(rbind(c(10, 10), c(20, 21))), "x"),
  tested("chisq_test([[900, 10], [20, 800]])", chisq.test(rbind(c(900, 10), c(20, 800))), "x"),
  tested("chisq_test([[10, 20, 35]])", chisq.test(rbind(c(10, 20, 35))), "x"),
  tested("chisq_test(one)", chisq.test(one), "b"),
  tested("chisq_test(one, p={'w': 0.5, 'u': 0.3, 'long level': 0.2})", chisq.test(one, p = c(0.2, 0.3, 0.5)), "b"),
  tested("chisq_test([9, 30], p=[1, 2], rescale_p=True)", chisq.test(c(9, 30), p = 1:2, rescale.p = TRUE), "x"),
  tested("t_test(x)", t.test(x)),
  tested("t_test(y, mu=1 / 3, alternative='greater')", t.test(y, mu = 1 / 3, alternative = "greater")),
  tested("t_test(x, y, 'less', 50, conf_level=0.9)", t.test(x, y, "less", 50, conf.level = 0.9)),
  tested("t_test(k, y, var_equal=True)", t.test(k, y, var.equal = TRUE)),
  tested("t_test([1], [2, 4, 9], var_equal=True)", t.test(1, c(2, 4, 9), var.equal = TRUE), "x and y"),
  tested("t_test(k, y, paired=True, mu=1)", t.test(k, y, paired = TRUE, mu = 1)),
  tested("t_test(flag, conf_level=0.999)", t.test(flag, conf.level = 0.999)),
  tested("t_test('y ~ a', data=d)", t.test(y ~ a, data = d)),
  tested("t_test('log(y) ~ flag', d, var_equal=True)", t.test(log(y) ~ flag, d, var.equal = TRUE)),
  tested("t_test('x ~ k', d, subset='k != 2')", t.test(x ~ k, d, subset = k != 2)),
  tested("t_test('x ~ 1', d, mu=50)", t.test(x ~ 1, d, mu = 50))
)))

file <- gzfile("tests/stats/reference/tables.json.gz", "w")
data <- transform(d, wait = as.numeric(wait), time = format(time))
writeLines(jsonlite::toJSON(list(data = as.list(data), printouts = printouts, numbers = numbers, tests = tests),
                            digits = I(17), auto_unbox = TRUE, na = "null"), file)
close(file)

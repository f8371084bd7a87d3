# Records tests on ranks, of larger tables and of terms, and the distribution functions.
# From the project's root: Rscript tests/stats/reference/record_more_tests.R
source("tests/reference/calls.R")
set.seed(1)
for (n in c(5, 12, 110)) for (digits in c(0, 4)) for (side in c("two.sided", "less", "greater")) {
  x <- round(rnorm(n, 0, 3), digits); y <- round(rnorm(n, 1, 3), digits)
  both <- sprintf("%s, %s, alternative='%s'", py(x), py(y[-1]), side)
  prints(sprintf("wilcox_test(%s)", both), wilcox.test(x, y[-1], side))
  gap <- ks.test(x, y[-1], alternative = side)
  if (gap$statistic > 1e-12) prints(sprintf("ks_test(%s)", both), gap)  # R shows 0 as rounding noise
  prints(sprintf("wilcox_test(%s, %s, '%s', paired=True)", py(x), py(y), side), wilcox.test(x, y, side, paired = TRUE))
}
prints(sprintf("wilcox_test(%s, mu=1, correct=False)", py(x)), wilcox.test(x, mu = 1, correct = FALSE))
prints("wilcox_test('Ozone ~ Month', air, subset='Month < 7')", wilcox.test(Ozone ~ Month, airquality, subset = Month < 7))
prints("kruskal_test('Ozone ~ Month', air)", kruskal.test(Ozone ~ Month, airquality))
for (shape in list(c(2, 3), c(3, 2), c(2, 7), c(3, 3), c(4, 3), c(4, 4))) for (mean in c(1, 3)) {
  m <- matrix(rpois(prod(shape), mean), shape[1])
  gives(sprintf("fisher_test(%s).p_value", py(m)), fisher.test(m, workspace = 2e7)$p.value)
}
prints(sprintf("fisher_test(%s)", py(m)), fisher.test(m, workspace = 2e7))
prints("summary(table(cars.cyl))", summary(table(mtcars$cyl)))
prints("summary(table(cars.am, cars.vs))", summary(table(mtcars$am, mtcars$vs)))
prints("summary(xtabs('~ cyl + am + gear', cars))", summary(xtabs(~ cyl + am + gear, mtcars)))

fits <- list(
  "lm('mpg ~ factor(cyl) * wt + hp', cars)" = lm(mpg ~ factor(cyl) * wt + hp, mtcars),
  "glm('carb ~ factor(cyl) * wt', 'poisson', cars)" = glm(carb ~ factor(cyl) * wt, poisson, mtcars),
  "glm('mpg ~ factor(am) * wt * vs', 'Gamma', cars)" = glm(mpg ~ factor(am) * wt * vs, Gamma, mtcars))
for (python in names(fits)) {
  for (type in 2:3) prints(sprintf("Anova(%s, type=%d)", python, type), car::Anova(fits[[python]], type = type))
  prints(sprintf("lrtest(%s)", python), lmtest::lrtest(fits[[python]]))
}
gives("lrtest(lm('Wind ~ Ozone', air))", lmtest::lrtest(lm(Wind ~ Ozone, na.omit(airquality[c(1, 3)]))))

for (tail in c(TRUE, FALSE)) for (name in c("pnorm", "qnorm", "plogis", "qlogis", "pchisq", "qchisq", "pt", "qt", "pf")) {
  x <- if (startsWith(name, "q")) c(0, 0.025, 0.5, 0.9, 2) else c(-1, 0, 0.7, 12)
  rest <- if (grepl("chisq|t$", name)) list(3) else list(2, 5)
  gives(sprintf("%s(%s, %s, lower_tail=%d)", name, py(x), toString(rest), tail), do.call(name, c(list(x), rest, lower.tail = tail)))
}
gives("np.sign(qt([0, 1], 3))", sign(qt(0:1, 3)))
for (m in list(matrix(rpois(12, 10), 3), matrix(rpois(10, 40), 2))) gives(sprintf("fisher_test(%s).p_value", py(m)), fisher.test(m, workspace = 2e7)$p.value)

# Some of these times differ only by rounding.
library(survival)
timed <- "Surv(gear / 10 + carb / 10, vs) ~ "
for (ties in c("efron", "breslow")) {
  prints(sprintf("summary(coxph('%swt + factor(am)', cars, ties='%s'))", timed, ties),
         summary(coxph(as.formula(paste(timed, "wt + factor(am)")), mtcars, ties = ties)), "^Call|formula =|data =|ties =")
}
gives(sprintf("concordance('%swt', cars).count", timed), concordance(as.formula(paste(timed, "wt")), mtcars)$count)
prints("summary(survfit('Surv(carb, wt > 0) ~ am', cars, subset='am > 0'))", summary(survfit(Surv(carb, wt > 0) ~ am, mtcars, subset = am > 0)), "^Call|^ +0\\)|am > 0")
save_calls("tests/stats/reference/more_tests.json.gz")

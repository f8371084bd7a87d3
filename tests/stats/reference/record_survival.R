# Rscript tests/stats/reference/record_survival.R
library(survival)
by_sex <- survfit(Surv(time, status) ~ sex + I(wt.loss > 5), lung)
cox <- coxph(Surv(time, status) ~ age * factor(sex) + wt.loss, lung)
shown <- list(
  curves = by_sex, at_times = summary(by_sex, times = c(0, 365, 900)),
  at_events = summary(survfit(Surv(time, status) ~ 1, lung, subset = age < 50, conf.int = 0.9)),
  log_rank = survdiff(Surv(time, status) ~ ph.ecog, lung),
  peto = survdiff(Surv(time, status) ~ sex, lung, rho = 1),
  pairs = concordance(Surv(time, status) ~ ph.karno, lung),
  cox = cox, cox_summary = summary(cox),
  breslow = coxph(Surv(time, status) ~ age, lung, ties = "breslow")
)
numbers <- list(quantile = as.vector(unlist(quantile(by_sex))), lp = unname(predict(cox, lung[2:6, ])),
                confint = as.vector(confint(cox)), BIC = BIC(cox))
file <- gzfile("tests/stats/reference/survival.json.gz", "w")
writeLines(jsonlite::toJSON(list(shown = lapply(shown, function(x) capture.output(print(x))), numbers = numbers), digits = I(12), na = "null"), file)
close(file)

# Record survfit's curves for the leaves of survival trees. From the project's root:
#   Rscript tests/models/reference/record_survival.R

suppressMessages({
  library(rpart)
  library(survival)
})
source("tests/reference/datasets.R")
set.seed(1)
times <- c(0, 1, 2, 3, 4.5, 6, 8, 50, 180, 310, 500, 1022, 2000)

describe <- function(y, weights, group) {
  curves <- lapply(split(seq_along(group), group), function(rows) {
    curve <- survfit(y[rows] ~ 1, weights = weights[rows])
    c(summary(curve, times = times, extend = TRUE)$surv, median(curve))
  })
  setNames(data.frame(do.call(rbind, curves)), c(times, "median"))
}

# Small samples, in which ties, zero weights and curves at exactly one half are common.
samples <- do.call(rbind, lapply(1:300, function(case) {
  n <- sample(2:12, 1)
  stop <- sample(8, n, TRUE)
  weights <- list(rep(1, n), c(1, sample(0:3, n - 1, TRUE)), sample(30, n, TRUE) / 10)
  data.frame(case, start = if (case %% 2) 0 else floor(runif(n) * stop),
             stop = stop * (1 - (case %% 5 == 0) * sample(0:1, n, TRUE) * 1e-12),
             status = rbinom(n, 1, 0.65), weight = weights[[1 + case %% 3]])
}))
sample_curves <- with(samples, describe(Surv(start, stop, status), weight, case))

lung <- load_dataset("lung")
leaves <- function(fit) as.integer(rownames(fit$frame))[fit$where]
y <- Surv(lung$time, lung$status)
formula <- Surv(time, status) ~ age + sex + ph.ecog + wt.loss
plain <- rpart(formula, lung, model = TRUE)
weighted <- rpart(formula, lung, weights = age / 50, model = TRUE)
poisson <- rpart(formula, lung, method = "poisson")
lost_weights <- rpart(formula, lung, weights = age / 50, method = "poisson")
plain_curves <- describe(y, NULL, leaves(plain))
weighted_curves <- describe(y, lung$age / 50, leaves(weighted))
poisson_curves <- describe(y, NULL, leaves(poisson))
pruned_curves <- describe(y, lung$age / 50, leaves(prune(weighted, cp = 0.02)))

# A fit carries some of rpart's own code, which is not ours to keep.
plain$functions <- weighted$functions <- poisson$functions <- lost_weights$functions <- NULL
save(samples, plain, weighted, poisson, lost_weights, list = ls(pattern = "_curves$"),
     file = "tests/models/reference/survival.RData", compress = "xz")

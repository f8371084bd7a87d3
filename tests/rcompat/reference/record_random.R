# Records R's random numbers. From the project's root: Rscript tests/rcompat/reference/record_random.R
calls <- list(
  list("runif", n = 3),
  list("runif", n = 1300, min = -2.5, max = 7),
  list("runif", n = 7, min = c(0, 1, 2), max = c(2, 4)),
  list("runif", n = 3, min = 1, max = 1),
  list("rnorm", n = 2000),
  list("rnorm", n = 7, mean = c(10, -1), sd = c(0.1, 0, 3)),
  list("sample", x = 1),
  list("sample", x = 10),
  list("sample", x = 150, size = 0.7 * 151),
  list("sample", x = 5, size = 0),
  list("sample", x = c(2.5, 7, -1, 4), size = 3),
  list("sample", x = 32768, size = 20, replace = TRUE),
  list("sample", x = 32769, size = 20, replace = TRUE),
  list("sample", x = 70000),
  list("sample", x = 1e7, size = 20000),
  list("sample", x = 1e7 + 1, size = 20000),
  list("sample", x = 1e12, size = 5),
  list("sample", x = 4e15, size = 5, replace = TRUE),
  list("sample", x = 2, size = 5000, replace = TRUE, prob = c(0.7, 0.3)),
  list("sample", x = 5, prob = c(1, 2, 2, 1, 2)),
  list("sample", x = 6, size = 40, replace = TRUE, prob = c(1, 0, 1, 1, 0, 1)),
  list("sample", x = 90, size = 60, prob = 1:90 %% 4),
  list("sample", x = 200, size = 50, replace = TRUE, prob = rep(1, 200)),
  list("sample", x = 201, size = 50, replace = TRUE, prob = rep(1, 201)),
  list("sample", x = 300, size = 3000, replace = TRUE, prob = 1:300),
  list("sample", x = 300, size = 3000, replace = TRUE, prob = 1:300 %% 7),
  list("sample", x = 300, size = 1, replace = TRUE, prob = 1:300),
  list("sample", x = 300, size = 1, prob = 1:300),
  list("rexp", n = 50000),
  list("rexp", n = 9, rate = c(0.3, 7)),
  list("rbinom", n = 500, size = 1, prob = 0.3),
  list("rbinom", n = 40, size = c(0, 1, 5), prob = c(0, 0.5, 1, 0.9)),
  list("rbinom", n = 20000, size = c(59, 60, 61), prob = 0.5),
  list("rbinom", n = 50000, size = c(100, 1000, 1e5, 1e8), prob = c(0.31, 0.8, 0.002)),
  list("rbinom", n = 2000, size = 1e9, prob = 1e-8)
)
seeds <- c(1126, 1, 0, -7, 2147483647)
record <- function(call, seed) {
  set.seed(seed)
  values <- do.call(call[[1]], call[-1])
  list(
    name = call[[1]], arguments = call[-1], seed = seed, length = length(values),
    head = I(head(values, 10)), tail = I(tail(values, 10)), next_draw = runif(1)
  )
}
cases <- Map(record, calls, rep_len(seeds, length(calls)))
lines <- vapply(cases, jsonlite::toJSON, "", auto_unbox = TRUE, digits = I(17))
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "tests/rcompat/reference/random.json")

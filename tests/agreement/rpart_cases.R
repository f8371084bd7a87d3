# R's side of rpart_cases.py.

source("tests/models/cart/reference/describe.R")

run_case <- function(case) describe_fit(fit_case(case, case$data), case, case$newdata)

# R's side of ctree_cases.py.

source("tests/models/conditional/reference/describe.R")

run_case <- function(case) describe_fit(fit_case(case, case$data))

# R's side of gbm_cases.py.

source("tests/models/gbm/reference/describe_gbm.R")

run_case <- function(case) describe_gbm(case$data, case$formula, case$options, case$seed)

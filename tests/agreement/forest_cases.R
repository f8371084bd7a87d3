# R's side of forest_cases.py.

source("tests/models/forest/reference/describe_forest.R")

run_case <- function(case) describe_forest(case$data, case$options, case$seed, corrected = TRUE)

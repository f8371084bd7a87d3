# Records R's splits. From the project's root: Rscript tests/resampling/reference/record_splits.R
suppressMessages({library(caret); library(caTools); library(rsample)})
source("tests/reference/datasets.R")

# Each case: the function, a data set, the column that is split on, and the other arguments.
case <- function(name, data, column, ...) list(name = name, data = data, column = column, arguments = list(...))
columns <- list(
  c("iris", "Species"), c("iris", "Sepal.Length"), c("mtcars", "hp"), c("mtcars", "carb"),
  c("Boston", "medv"), c("Boston", "zn"), c("birthwt", "low"), c("Zoo", "type"), c("Zoo", "hair"),
  c("cu.summary", "Country"), c("cu.summary", "Price"), c("kyphosis", "Kyphosis"), c("Ozone", "V1")
)
with_missing <- list(c("airquality", "Ozone"), c("cu.summary", "Reliability"))
on <- function(columns, name, ...) lapply(columns, function(own) case(name, own[1], own[2], ...))
cases <- c(
  on(c(columns, with_missing[2]), "createDataPartition", p = 0.55),
  on(c(columns, with_missing), "sample_split", SplitRatio = 0.7),
  on(c(columns, with_missing), "initial_split"),
  on(columns, "createFolds", k = 5),
  on(columns[1:4], "createFolds", list = FALSE),
  on(columns[1:4], "sample_split", SplitRatio = 20),
  on(columns[c(1, 8, 12)], "upSample"),
  on(columns[c(1, 8, 12)], "downSample"),
  list(
    case("createDataPartition", "Boston", "medv", times = 2, p = 0.1, groups = 11),
    case("createFolds", "mtcars", "mpg", k = 40),
    case("createFolds", "Zoo", "type", k = 12, returnTrain = TRUE),
    case("createMultiFolds", "mtcars", "mpg", k = 3, times = 10),
    case("createResample", "mtcars", "mpg", times = 3),
    case("groupKFold", "Ozone", "V1", k = 3),
    case("createTimeSlices", "mtcars", "mpg", initialWindow = 8, horizon = 3, skip = 4),
    case("createTimeSlices", "mtcars", "mpg", initialWindow = 29, fixedWindow = FALSE),
    case("sample_split", "iris", "Species", SplitRatio = 100),
    case("sample_split", "iris", "Species", SplitRatio = 0.6, group = rep(1:30, each = 5)),
    case("initial_split", "iris", NULL, prop = 0.7),
    case("initial_split", "Boston", "medv", breaks = 7),
    case("initial_split", "Boston", "chas"),
    case("initial_split", "Zoo", "type", pool = 0.05)
  )
)
record <- function(case, seed) {
  data <- load_dataset(case$data)
  data$row <- seq_len(nrow(data))
  call <- function(f, ...) suppressWarnings(do.call(f, c(list(...), case$arguments)))
  set.seed(seed)
  rows <- switch(case$name,
    sample_split = which(call(sample.split, data[[case$column]])),
    initial_split = training(call(initial_split, data, strata = case$column))$row,
    upSample = , downSample = call(case$name, data["row"], data[[case$column]])$row,
    call(case$name, data[[case$column]])
  )
  rows <- rapply(list(rows), function(own) I(unname(own)), how = "list")[[1]]
  c(case, list(seed = seed, rows = rows, next_draw = runif(1)))
}
file <- gzfile("tests/resampling/reference/splits.json.gz", "w")
writeLines(jsonlite::toJSON(Map(record, cases, seq_along(cases)), auto_unbox = TRUE, digits = I(17), null = "null"), file)
close(file)

# Records how accurate R's forests are over twenty seeds. Run from the project's root.
suppressMessages(library(randomForest))
source("tests/reference/datasets.R")

responses <- c(
  Glass = "Type", Vehicle = "Class", Soybean = "Class", Sonar = "Class", HouseVotes84 = "Class",
  PimaIndiansDiabetes = "diabetes", Zoo = "type", Boston = "medv", Servo = "Class",
  Ozone = "V4", solder = "skips", airquality = "Ozone"
)

record <- function(name) {
  frame <- droplevels(na.omit(load_dataset(name)))
  fits <- lapply(1:20, function(seed) {
    set.seed(seed)
    randomForest(reformulate(".", responses[[name]]), frame, ntree = 200, importance = TRUE)
  })
  error <- function(fit) if (is.null(fit$mse)) fit$err.rate[200, 1] else fit$mse[200]
  harm <- sapply(fits, importance, type = 1, scale = FALSE)
  list(response = responses[[name]], errors = unname(sapply(fits, error)), importance = rowMeans(harm))
}

jsonlite::write_json(
  sapply(names(responses), record, simplify = FALSE),
  "tests/growing/forest/parallel/reference/accuracy.json",
  auto_unbox = TRUE, digits = I(6)
)

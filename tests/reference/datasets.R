# The public data sets that the tests share. See README.md for their sources.
#
# A recording script, run from the project's root, calls source("tests/reference/datasets.R") and
# then load_dataset(name). Run this file itself to write the copies that datasets.py loads.

PACKAGES <- list(
  rpart = c("kyphosis", "stagec", "cu.summary", "car90", "solder"),
  datasets = c("mtcars", "airquality", "iris"),
  MASS = c("Boston", "birthwt", "Insurance"),
  survival = "lung",
  mlbench = c("Glass", "Vehicle", "Soybean", "BreastCancer", "HouseVotes84", "Ozone", "Servo",
              "Sonar", "PimaIndiansDiabetes", "Zoo"),
  modeldata = c("wa_churn", "mlc_churn")
)
SHIPPED_WITH_RTREE <- c("iris", "mlc_churn", "wa_churn")

load_dataset <- function(name) {
  package <- names(Filter(function(held) name %in% held, PACKAGES))
  found <- new.env()
  data(list = if (name == "lung") "cancer" else name, package = package, envir = found)
  as.data.frame(found[[name]])
}

describe_column <- function(column) {
  if (is.factor(column)) {
    return(list(type = class(column)[1], levels = I(levels(column)), values = as.integer(column)))
  }
  list(type = typeof(column), values = as.vector(column))
}

describe_frame <- function(frame) {
  content <- list(columns = lapply(frame, describe_column))
  if (!all(grepl("^[0-9]+$", rownames(frame)))) content$row_names <- rownames(frame)
  content
}

export_dataset <- function(name) {
  content <- describe_frame(load_dataset(name))
  file <- gzfile(file.path("tests/reference/data", paste0(name, ".json.gz")), "w", compression = 9)
  on.exit(close(file))
  writeLines(jsonlite::toJSON(content, digits = I(17), na = "null", auto_unbox = TRUE), file)
}

if (sys.nframe() == 0) {
  for (name in setdiff(unlist(PACKAGES), SHIPPED_WITH_RTREE)) export_dataset(name)
}

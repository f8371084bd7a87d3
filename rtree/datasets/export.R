# Writes the bundled data sets. Run it in this folder: Rscript export.R

# The fewest digits that give the same double in R and in a correctly rounding reader.
exact <- function(x) {
  short <- sprintf("%.15g", x)
  read_back <- jsonlite::fromJSON(paste0("[", paste(sub("NA", "null", short), collapse = ","), "]"))
  ifelse(read_back == x, short, sprintf("%.17g", x))
}

export <- function(name, frame) {
  types <- lapply(frame, function(column) {
    if (is.factor(column)) I(levels(column)) else if (is.integer(column)) "int64" else "float64"
  })
  frame[] <- lapply(frame, function(column) if (is.double(column)) exact(column) else column)
  file <- gzfile(paste0(name, ".csv.gz"), "w", compression = 9)
  write.csv(frame, file, row.names = FALSE, quote = FALSE)
  close(file)
  types
}

types <- list(
  iris = export("iris", datasets::iris),
  mlc_churn = export("mlc_churn", as.data.frame(modeldata::mlc_churn)),
  wa_churn = export("wa_churn", as.data.frame(modeldata::wa_churn)),
  # No R package has this one: the file is its own source, and only its types are derived.
  watermelon = export("watermelon", read.csv("watermelon.csv.gz", stringsAsFactors = TRUE))
)
jsonlite::write_json(types, "types.json", auto_unbox = TRUE, pretty = TRUE)

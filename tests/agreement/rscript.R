# R's side of rscript.py: Rscript rscript.R SCRIPT CASES ANSWERS, with one JSON value per line.

arguments <- commandArgs(trailingOnly = TRUE)
source(arguments[1])

decode <- function(value) {
  if (!is.list(value)) return(value)
  if (is.null(value[["r_type"]])) return(lapply(value, decode))
  switch(value$r_type,
    frame = data.frame(lapply(value$columns, decode), check.names = FALSE),
    double = {
      numbers <- suppressWarnings(as.numeric(value$values))
      if (length(value$dim) > 1) array(numbers, value$dim) else numbers
    },
    factor(value$codes, seq_along(value$levels), value$levels, ordered = value$r_type == "ordered")
  )
}

answers <- file(arguments[3], "w")
for (line in readLines(arguments[2])) {
  case <- decode(jsonlite::parse_json(line, simplifyVector = TRUE, simplifyDataFrame = FALSE))
  answer <- tryCatch(suppressWarnings(run_case(case)),
                     error = function(problem) list(error = conditionMessage(problem)))
  writeLines(jsonlite::toJSON(answer, digits = I(17), auto_unbox = TRUE, null = "null"), answers)
  flush(answers)
}
close(answers)

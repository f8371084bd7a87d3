# Rscript tests/models/deviance_tree/reference/record.R
library(tree)
source("tests/reference/datasets.R")

cases <- list(
  Boston = "medv ~ .", Glass = "Type ~ . - RI", Zoo = "type ~ .", iris = "Species ~ .",
  PimaIndiansDiabetes = "diabetes ~ .", HouseVotes84 = "Class ~ .", airquality = "Ozone ~ .",
  Servo = "Class ~ Motor + Screw + Pgain"
)
record <- function(name) {
  fit <- tree(as.formula(cases[[name]]), load_dataset(name), model = TRUE)
  FUN <- if (is.factor(fit$y)) prune.misclass else prune.tree
  set.seed(1)
  cv <- if (is.factor(fit$y)) cv.tree(fit, FUN = prune.misclass, K = 3) else cv.tree(fit, K = 3)
  list(formula = cases[[name]], print = capture.output(fit), summary = capture.output(summary(fit)),
       size = cv$size, k = cv$k[-1], dev = FUN(fit)$dev, cv = cv$dev, after = runif(1))
}
file <- gzfile("tests/models/deviance_tree/reference/trees.json.gz", "w")
writeLines(jsonlite::toJSON(sapply(names(cases), record, simplify = FALSE), digits = I(12), auto_unbox = TRUE), file)
close(file)

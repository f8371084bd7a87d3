# Records the short calls with which scripts read a curve, a table or a fit of train.
# From the project's root: Rscript tests/evaluation/reference/record_short_calls.R
library(caret)
library(pROC)
printed <- function(x) paste(capture.output(print(x)), collapse = "\n")
flowers <- droplevels(iris[51:150, ])
ret <- c("threshold", "specificity", "sensitivity", "accuracy", "1-specificity", "1-sensitivity",
         "1-accuracy", "precision", "recall", "npv", "ppv", "fpr", "tpr", "tnr", "fnr", "tn", "tp",
         "fn", "fp", "youden", "closest.topleft")
points <- function(sign) {
  r <- roc(flowers$Species, sign * flowers$Sepal.Length, quiet = TRUE)
  list(all = coords(r, "all", ret = ret), youden = coords(r, "best", ret = ret),
       closest.topleft = coords(r, "best", ret = ret, best.method = "closest.topleft"),
       given = coords(r, sign * c(6.3, 5.52, 9), ret = ret), ci = as.vector(ci.auc(r, conf.level = 0.9)))
}
guess <- cut(iris$Sepal.Length, c(0, 5.4, 6.2, 9), levels(iris$Species))
counts <- table(guess, iris$Species)
two <- factor(ifelse(flowers$Sepal.Length > 6, "virginica", "versicolor"))
set.seed(1)
forest <- train(Sepal.Width ~ ., transform(iris[1:4], a = 1:150 %% 2, b = 1:150 %% 7), method = "rf",
                ntree = 20, importance = TRUE, preProc = "center", tuneGrid = data.frame(mtry = 1:2),
                trControl = trainControl("cv", 3))
search <- printed(coefficients(MASS::stepAIC(lm(Sepal.Width ~ ., iris), k = 12)))
file <- gzfile("tests/evaluation/reference/short_calls.json.gz", "w")
writeLines(jsonlite::toJSON(list(
  up = points(1), down = points(-1),
  rates = c(sensitivity(two, flowers$Species), specificity(two, flowers$Species),
            sensitivity(two, flowers$Species, "virginica"), specificity(two, flowers$Species, "versicolor"),
            sensitivity(counts, "virginica"), specificity(counts, c("setosa", "versicolor"))),
  performance = getTrainPerf(forest), importance = printed(varImp(forest, scale = FALSE)), search = search
), digits = I(17), auto_unbox = TRUE, na = "string", dataframe = "columns", rownames = FALSE), file)
close(file)

# Records caret's results. From the project's root: Rscript tests/resampling/reference/record_train.R
suppressMessages(library(caret))
suppressMessages(library(gbm))
source("tests/reference/datasets.R")
options(warn = -1)

# `formula` is text, or for the x/y form the response's name.
case <- function(name, data, formula, method, control = list(), ...) {
  list(name = name, data = data, formula = formula, method = method, control = control, arguments = list(...))
}
cv <- function(...) list(method = "cv", number = 4, ...)
roc <- function(...) cv(classProbs = TRUE, summaryFunction = "twoClassSummary", ...)
none <- function(...) list(method = "none", ...)
folds <- lapply(c(a = 0, b = 1, c = 2), function(k) which(seq_len(150) %% 3 != k))
cases <- list(
  case("boot", "iris", "Species ~ .", "rpart"),
  case("churn", "mlc_churn", "churn ~ .", "rpart", list(method = "cv")),
  case("factors", "mlc_churn", "churn", "rpart", roc(), tuneLength = 6),
  case("anova", "Boston", "medv ~ .", "rpart", cv(selectionFunction = "oneSE"), tuneLength = 10),
  case("tolerance", "PimaIndiansDiabetes", "diabetes ~ .", "rpart", cv(selectionFunction = "tolerance"), tuneLength = 8),
  case("ordered", "cu.summary", "Price ~ .", "rpart", cv(), na_action = "na.omit"),
  case("missing", "HouseVotes84", "Class", "rpart", cv(savePredictions = "final"), metric = "Kappa"),
  case("passed", "airquality", "Temp ~ .", "rpart", cv(), na_action = "na.pass"),
  case("imputed", "airquality", "Temp", "rpart", cv(), preProcess = c("center", "scale", "medianImpute")),
  case("parms", "Glass", "Type ~ .", "rpart", cv(), parms = list(split = "information"), tuneGrid = list(cp = c(0.05, 0.001, 0.02))),
  case("weights", "mtcars", "mpg ~ log(hp) * wt + factor(cyl)", "rpart", list(method = "LGOCV", number = 5), weights = rep(1:4, 8)),
  case("up", "kyphosis", "Kyphosis ~ .", "rpart", roc(sampling = "up", savePredictions = "all"), preProcess = "center"),
  case("index", "iris", "Species ~ .", "rpart", list(index = folds)),
  case("index_cv", "iris", "Species ~ .", "rpart", list(method = "cv", index = folds), tuneGrid = list(cp = 0.01)),
  case("LOOCV", "mtcars", "mpg ~ .", "rpart", list(method = "LOOCV")),
  case("random_cp", "Boston", "medv ~ .", "rpart", cv(search = "random")),
  case("depth", "Vehicle", "Class ~ .", "rpart2", cv(), tuneGrid = list(maxdepth = 4)),
  case("depths", "iris", "Species ~ .", "rpart2", cv()),
  case("rf", "iris", "Species", "rf", list(method = "repeatedcv", number = 5, repeats = 2), ntree = 50),
  case("rf_ties", "Sonar", "Class ~ .", "rf", roc(sampling = "down"), ntree = 10, importance = TRUE),
  case("rf_classes", "Glass", "Type ~ .", "rf", cv(search = "random"), ntree = 8, importance = TRUE),
  case("rf_factors", "Servo", "Class", "rf", list(number = 3), ntree = 10, importance = TRUE),
  case("rf_text", "Servo", "Class", "rf", cv(), ntree = 9),
  case("rf_formula_text", "Servo", "Class ~ .", "rf", cv(), ntree = 9),
  case("rf_dummies", "solder", "skips ~ .", "rf", cv(), ntree = 5, preProcess = c("center", "scale")),
  case("rf_seeds", "iris", "Species ~ .", "rf", cv(seeds = list(1:3, 4:6, 7:9, 10:12, 13)), ntree = 4),
  case("oob", "Sonar", "Class ~ .", "rf", list(method = "oob"), ntree = 20),
  case("oob_numbers", "mtcars", "mpg ~ .", "rf", list(method = "oob"), ntree = 20),
  case("none", "iris", "Species ~ .", "rf", none(classProbs = TRUE), ntree = 9),
  case("none_numbers", "mtcars", "mpg ~ .", "rf", none(), ntree = 9, tuneGrid = list(mtry = 4)),
  case("none_weights", "mtcars", "mpg ~ .", "lm", none(), weights = rep(1:4, 8)),
  case("glm", "mlc_churn", "churn ~ .", "glm", roc(sampling = "down")),
  case("glm_factors", "Servo", "Class", "glm", cv(), preProcess = "scale"),
  case("glm_numbers", "birthwt", "low ~ age + lwt + smoke", "glm", cv(), family = "binomial"),
  case("lm", "mtcars", "mpg ~ .", "lm"),
  case("slices", "airquality", "Temp ~ Wind + Day", "lm", list(method = "timeslice", initialWindow = 90, horizon = 10, skip = 9)),
  case("gbm", "PimaIndiansDiabetes", "diabetes ~ .", "gbm", roc(), verbose = FALSE),
  case("gbm_classes", "iris", "Species ~ .", "gbm", cv(), tuneLength = 2, verbose = FALSE),
  case("gbm_factors", "Ozone", "V13", "gbm", cv(), verbose = FALSE, bag_fraction = 0.7, distribution = "laplace",
       tuneGrid = as.list(expand.grid(n.trees = c(30, 10), interaction.depth = c(3, 2), shrinkage = c(0.2, 0.05), n.minobsinnode = c(8, 4)))),
  case("gbm_weights", "Boston", "medv ~ .", "gbm", list(number = 3), tuneLength = 1, weights = rep(1:2, 253), verbose = FALSE),
  case("treebag", "Glass", "Type ~ .", "treebag", cv(), nbagg = 6),
  case("treebag_numbers", "Boston", "medv ~ .", "treebag", list(number = 2), nbagg = 5)
)

printed <- function(x) paste(capture.output(print(x)), collapse = "\n")
columns <- function(table) if (NROW(table)) lapply(as.data.frame(table), function(own) I(if (is.factor(own)) as.character(own) else own))
labelled <- function(table) c(list(index = I(rownames(table))), columns(table))

record <- function(case) {
  data <- load_dataset(case$data)
  if (endsWith(case$name, "text")) data[1:4] <- lapply(data[1:4], as.character)
  control <- case$control
  if (!is.null(control$summaryFunction)) control$summaryFunction <- get(control$summaryFunction)
  arguments <- c(list(method = case$method, trControl = do.call(trainControl, control)), case$arguments)
  names(arguments) <- sub("_", ".", names(arguments))
  if (!is.null(arguments$tuneGrid)) arguments$tuneGrid <- as.data.frame(arguments$tuneGrid)
  x <- data[names(data) != case$formula]
  rows <- if (grepl("~", case$formula)) list(as.formula(case$formula), quote(data)) else list(x, data[[case$formula]])
  set.seed(1126)
  capture.output(fit <- do.call(train, c(rows, arguments)))
  found <- list(next_draw = runif(1), printed = printed(fit), results = columns(fit$results), bestTune = columns(fit$bestTune))
  found$resample <- columns(fit$resample)
  found$pred <- columns(fit$pred)
  found$importance <- labelled(varImp(fit, scale = FALSE)$importance)
  set.seed(1)
  found$importance_printed <- printed(varImp(fit))
  found$draw_after_printing <- runif(1)
  found$predicted <- columns(head(n = 20, predict(fit, x, if (is.factor(fit$trainingData$.outcome)) "prob" else "raw", na.action = na.pass)))
  if (!is.null(fit$resampledCM)) found$confusion <- lapply(c("overall", "average", "none"), function(norm) printed(confusionMatrix(fit, norm)))
  c(case, found)
}

compared <- resamples(lapply(c(tree = "rpart", line = "lm", bag = "treebag"), function(method) {
  set.seed(5)
  train(medv ~ ., load_dataset("Boston"), method = method, trControl = trainControl("cv", 5))
}))
correlations <- function(name) cor(Filter(is.numeric, load_dataset(name)))
boston <- load_dataset("Boston")
votes <- load_dataset("HouseVotes84")
two <- data.frame(obs = votes$V3, pred = votes$V8, n = seq_len(435) %% 7 + 3 * (votes$V8 == "n"))[!is.na(votes$V3) & !is.na(votes$V8), ]
set.seed(1)
tools <- list(
  values = columns(compared$values),
  summary = printed(summary(compared)),
  differences = printed(summary(diff(compared))),
  interval = diff(compared)$statistics$RMSE[[1]]$conf.int,
  near_zero = lapply(c(Soybean = "Soybean", mlc_churn = "mlc_churn", Boston = "Boston"), function(name) labelled(nearZeroVar(load_dataset(name), saveMetrics = TRUE))),
  correlated = list(
    iris = I(findCorrelation(correlations("iris"), names = TRUE)),
    Boston = I(findCorrelation(correlations("Boston"), 0.75, names = TRUE)),
    Sonar = I(findCorrelation(correlations("Sonar"), 0.75, names = TRUE, exact = FALSE))
  ),
  numbers = with(boston, c(postResample(rm * 4, medv), RMSE(rm * 4, medv), R2(rm * 4, medv), MAE(rm * 4, medv), R2(rm * 4, medv, "traditional"))),
  classes = c(defaultSummary(two), twoClassSummary(two, c("n", "y"))),
  next_draw = runif(1)
)
file <- gzfile("tests/resampling/reference/train.json.gz", "w")
writeLines(jsonlite::toJSON(list(cases = lapply(cases, record), tools = tools), auto_unbox = TRUE, digits = I(17), na = "null", null = "null"), file)
close(file)

# Records caret's preprocessing, dummies, summaries of classes and nearest neighbours.
# From the project's root: Rscript tests/resampling/reference/record_tools.R
source("tests/reference/calls.R")
suppressMessages(library(caret))
air <- airquality
cars <- transform(mtcars, cyl = factor(cyl), gear = ordered(gear), am = am == 1, one = 1, rare = 1:32 %/% 32, low = drat - 4)
glass <- load_dataset("Glass")
pima <- load_dataset("PimaIndiansDiabetes")[1:200, ]

steps <- list(c("center", "scale"), "range", "BoxCox", "YeoJohnson", c("zv", "corr"), c("nzv", "pca"),
              c("zv", "YeoJohnson", "center", "medianImpute"), c("zv", "BoxCox", "knnImpute", "pca"))
for (name in c("air", "cars")) for (method in steps) {
  if (name == "cars" && "corr" %in% method) next  # findCorrelation differs on purpose
  rows <- get(name); found <- preProcess(rows[-(1:6), ], method)
  python <- sprintf("preProcess(%s.iloc[6:], %s)", name, py(method))
  if (name == "air" || !identical(method, "range")) prints(python, found)
  new <- predict(found, rows[1:6, ])
  gives(sprintf("list(predict(%s, %s.head(6)))", python, name), names(new))
  # The sign of a component is arbitrary.
  gives(sprintf("abs(predict(%s, %s.head(6)).select_dtypes('number'))", python, name), abs(Filter(is.numeric, new)))
}
prints("preProcess(iris, 'pca', pcaComp=3)", preProcess(iris, "pca", pcaComp = 3))
gives("abs(preProcess(iris, 'pca', thresh=0.99).rotation)", abs(preProcess(iris, "pca", thresh = 0.99)$rotation))

for (formula in c("~ cyl + gear + am + wt", "mpg ~ cyl * wt + factor(vs)")) for (full in c(FALSE, TRUE)) {
  plan <- dummyVars(as.formula(formula), cars, fullRank = full)
  python <- sprintf("predict(dummyVars('%s', cars, fullRank=%d), cars.head(5))", formula, full)
  gives(python, predict(plan, cars[1:5, ]))
  gives(sprintf("list(%s)", python), colnames(predict(plan, cars)))
}
prints("dummyVars('~.', iris, sep='_')", dummyVars(~., iris, sep = "_"), "^Formula|^<env")
gives("list(predict(dummyVars('~.', iris, levelsOnly=True), iris))", colnames(predict(dummyVars(~., iris, levelsOnly = TRUE), iris)))
m <- cbind(1, rep(1:0, each = 3), rep(0:1, each = 3), diag(3)[c(1:3, 1:3), ])
gives(sprintf("findLinearCombos(np.array(%s))", py(m)), rapply(findLinearCombos(m), function(x) x - 1))

tuned <- function(formula, name, method, steps = NULL, ...) {
  set.seed(1)
  fit <- train(as.formula(formula), get(name), method, preProcess = steps, na.action = na.pass, trControl = trainControl("cv", 3, ...))
  list(fit = fit, python = sprintf("tuned('%s', %s, '%s', %s", formula, name, method, if (is.null(steps)) "None" else py(steps)))
}
for (own in list(tuned("mpg ~ cyl + wt + hp + one + disp", "cars", "lm", c("pca", "zv")),
                 tuned("mpg ~ wt + hp + rare + low", "cars", "lm", c("nzv", "YeoJohnson", "range")),
                 tuned("Temp ~ .", "air", "lm", c("BoxCox", "knnImpute")),
                 tuned("Species ~ .", "iris", "knn"), tuned("Temp ~ Wind + Month", "air", "knn", "scale"),
                 tuned("Type ~ .", "glass", "knn", c("center", "scale")))) {
  prints(paste0(own$python, ")"), own$fit)
  if (own$fit$modelType == "Regression") gives(paste0("resid(", own$python, ")).head(9)"), head(resid(own$fit), 9))
}
set.seed(1)
method <- c("nzv", "YeoJohnson", "range")
prints(sprintf("tuned_xy(cars[['wt','hp','rare','low']], cars.mpg, %s)", py(method)),
       train(cars[c("wt", "hp", "rare", "low")], cars$mpg, "lm", preProcess = method, trControl = trainControl("cv", 3)))
gives("abs(preProcess(iris.assign(Species=iris.Species.where(iris.index % 3 > 0)), 'pca').rotation)",
      abs(preProcess(transform(iris, Species = replace(Species, 0:149 %% 3 == 0, NA)), "pca")$rotation))
own <- tuned("Species ~ .", "iris", "rpart", classProbs = TRUE, summaryFunction = multiClassSummary)
python <- paste0(own$python, ", classProbs=True, summaryFunction=multiClassSummary)")
gives(paste0(python, ".results.iloc[:, :15].drop(columns='prAUC')"), own$fit$results[1:15][-4])
gives(paste0(python, ".metric"), own$fit$metric)
gives(sprintf("predictors(%s)", python), predictors(own$fit))
own <- tuned("diabetes ~ .", "pima", "rpart", classProbs = TRUE, savePredictions = TRUE, summaryFunction = mnLogLoss)
python <- paste0(own$python, ", classProbs=True, savePredictions=True, summaryFunction=mnLogLoss)")
prints(python, own$fit)
gives(sprintf("thresholder(%s, [0.3, 0.7], final=False)", python), thresholder(own$fit, c(0.3, 0.7), final = FALSE))
gives(sprintf("multiClassSummary(%s.pred).drop('prAUC')", python), multiClassSummary(own$fit$pred, c("neg", "pos"))[-3])
gives(sprintf("prSummary(%s.pred).drop('AUC')", python), prSummary(own$fit$pred, c("neg", "pos"))[-1])
for (own in list(tuned("diabetes ~ .", "pima", "rpart1SE"), tuned("Temp ~ Wind + Month", "air", "rpart1SE"))) {
  prints(paste0(own$python, ")"), own$fit)
  prints(paste0(own$python, ").finalModel"), own$fit$finalModel)
}
save_calls("tests/resampling/reference/tools.json.gz")

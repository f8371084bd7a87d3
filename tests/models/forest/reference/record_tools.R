# Records the printouts and tools of R's randomForest package.
# From the project's root: Rscript tests/models/forest/reference/record_tools.R
suppressMessages(library(randomForest))
source("tests/reference/datasets.R")
pdf(NULL)
iris <- load_dataset("iris")
cars <- load_dataset("mtcars")
autos <- na.omit(load_dataset("cu.summary"))
glass <- load_dataset("Glass")
R <- list()
plain <- function(x) unname(as.matrix(x))
said <- function(expression) capture.output(invisible(expression))
# The call is R's own source text, so it is left out.
printed <- function(fit) {
  lines <- capture.output(print(fit))
  lines[grep("Type of random forest", lines):length(lines)]
}
seeded <- function(seed, expression) {
  set.seed(seed)
  lines <- said(value <- expression)
  list(value = value, said = I(lines), after = runif(1))
}

held <- seq(1, 150, 5)
R$printouts <- lapply(list(
  classes = seeded(1, randomForest(iris[-held, 1:4], iris[-held, 5], iris[held, 1:4], iris[held, 5], ntree = 6, do.trace = 2)),
  numbers = seeded(1, randomForest(mpg ~ ., cars, ntree = 12, do.trace = 4)),
  corrected = seeded(1, randomForest(Sepal.Length ~ ., iris, ntree = 12, corr.bias = TRUE)),
  unsupervised = seeded(1, randomForest(iris[1:4], ntree = 4, do.trace = 2)),
  wide = seeded(1, randomForest(Class ~ ., load_dataset("Vehicle"), ntree = 3))
), function(run) list(said = run$said, printed = printed(run$value)))
R$test_trace <- seeded(1, randomForest(iris[-held, 2:5], iris[-held, 1], iris[held, 2:5], iris[held, 1], ntree = 6, do.trace = 3))$said

set.seed(2)
flowers <- randomForest(Species ~ ., iris, ntree = 41, importance = TRUE, proximity = TRUE)
set.seed(3)
prices <- randomForest(Price ~ ., autos, ntree = 21, importance = TRUE)
set.seed(4)
kinds <- randomForest(Type ~ ., droplevels(autos), ntree = 21)

R$importance <- list(
  flowers = plain(importance(flowers)), unscaled = plain(importance(flowers, scale = FALSE)),
  virginica = c(importance(flowers, 1, "virginica")), prices = plain(importance(prices))
)
R$trees <- list(flowers = plain(getTree(flowers, 3)), prices = plain(getTree(prices, 2)), kinds = plain(getTree(kinds, 21)))
R$sizes <- list(leaves = treesize(flowers), nodes = treesize(prices, terminal = FALSE))
R$used <- list(all = varUsed(prices), by_tree = plain(varUsed(flowers, by.tree = TRUE)))
R$margin <- unname(c(margin(flowers)))
R$outlier <- list(own = unname(outlier(flowers)), pooled = unname(outlier(flowers$proximity)))
R$scaling <- plain(MDSplot(flowers, iris$Species, k = 3)$points)
centres <- seeded(5, classCenter(iris[1:4], iris$Species, flowers$proximity, nNbr = 10))
R$centres <- list(value = plain(centres$value), after = centres$after)
some <- iris[c(1, 53, 71, 84, 107, 134), ]
each <- predict(flowers, some, type = "vote", norm.votes = FALSE, predict.all = TRUE, nodes = TRUE)
R$predictions <- list(
  votes = plain(unclass(each$aggregate)), individual = plain(each$individual), nodes = plain(attr(each, "nodes")),
  proximity = plain(predict(flowers, some, proximity = TRUE)$proximity),
  cutoff = as.character(predict(flowers, some, cutoff = c(0.3, 0.6, 0.1))),
  prices = unname(predict(prices, autos))
)
R$partial <- list(
  first_class = partialPlot(flowers, iris, Petal.Width, plot = FALSE),
  weighted = partialPlot(flowers, iris, Petal.Length, "virginica", w = 1:150, n.pt = 7, plot = FALSE),
  number = partialPlot(prices, autos, Mileage, plot = FALSE),
  factor = partialPlot(prices, autos, Type, plot = FALSE),
  factor_for_class = partialPlot(kinds, droplevels(autos), Country, "Small", plot = FALSE)
)

tuned <- function(run) list(value = plain(run$value), said = run$said, after = run$after)
R$tuning <- list(
  by_halves = tuned(seeded(3, suppressWarnings(tuneRF(cars[-1], cars$mpg, stepFactor = 0.5, improve = 0.001)))),
  glass = tuned(seeded(6, tuneRF(glass[-10], glass$Type, ntreeTry = 15, stepFactor = 1.5, improve = 0.01))),
  cars = tuned(seeded(7, tuneRF(cars[-1], cars$mpg, mtryStart = 2, ntreeTry = 20, improve = 0.001, nodesize = 3)))
)
best <- seeded(8, tuneRF(cars[-1], cars$mpg, ntreeTry = 10, trace = FALSE, doBest = TRUE))
R$tuning$best <- list(mtry = best$value$mtry, mse = tail(best$value$mse, 1), after = best$after)

validated <- function(run) list(n_var = run$value$n.var, error = unname(run$value$error.cv), after = run$after)
R$rfcv <- list(
  glass = validated(seeded(9, rfcv(glass[-10], glass$Type, cv.fold = 3, ntree = 7))),
  cars = validated(seeded(10, rfcv(cars[-1], cars$mpg, cv.fold = 3, step = 0.7, ntree = 7))),
  by_steps = validated(seeded(11, rfcv(cars[-1], cars$mpg, cv.fold = 2, scale = "step", step = -3, ntree = 7)))
)

incomplete <- iris
incomplete[seq(3, 150, 11), "Petal.Length"] <- NA
incomplete[seq(5, 150, 17), "Sepal.Width"] <- NA
air <- load_dataset("airquality")
mixed <- autos
mixed[seq(2, 49, 9), "Type"] <- NA
imputed <- function(run) list(value = plain(data.matrix(run$value)), said = run$said, after = run$after)
R$imputed <- list(
  flowers = imputed(seeded(12, rfImpute(Species ~ ., incomplete, iter = 2, ntree = 60))),
  air = imputed(seeded(13, rfImpute(Temp ~ ., air, iter = 2, ntree = 60))),
  mixed = imputed(seeded(14, rfImpute(Price ~ ., mixed, iter = 2, ntree = 100)))
)

grown <- seeded(15, grow(flowers, 10))
R$grown <- list(sizes = treesize(grown$value), times = grown$value$oob.times, after = grown$after)

file <- gzfile("tests/models/forest/reference/tools.json.gz", "w")
writeLines(jsonlite::toJSON(R, digits = I(17), auto_unbox = TRUE, na = "null"), file)
close(file)

"""The functions around the fits, beside their R counterparts, at two sizes of the churn data."""

import io
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import rtree as rt
from benchmarks.r_session import R
from benchmarks.timing import heading, ratio, row, seconds, timed_warm
from benchmarks.workloads import workload


def drawn(ax):
    """Save the figure as a PNG, and return its size in pixels."""
    ax.figure.savefig(io.BytesIO(), format="png", dpi=100)
    plt.close(ax.figure)
    return (100 * ax.figure.get_size_inches()).astype(int).tolist()


def plotted(plot, code):
    """Pair a plot with R's, on a PNG of the same size."""
    width, height = drawn(plot())
    return lambda: drawn(plot()), f"png(tempfile(), {width}, {height}); {code}; dev.off()"


def customers(copies):
    """Repeat the rows, with noise in the copies so that trees grow with the data."""
    train, rng = workload("churn").train, np.random.default_rng(0)
    frame = pd.concat([train] * copies, ignore_index=True)
    numbers = frame.select_dtypes("float")
    noise = rng.normal(size=numbers.shape) * (numbers.index >= len(train))[:, None]
    return frame.assign(**(numbers + noise * numbers.std().to_numpy() / 3).round(2))


def tree_calls(train, folder):
    R.run("""small <- rpart(y ~ ., train); tree <- rpart(y ~ ., train, cp = 0, minsplit = 5);
        means <- rpart(total_day_minutes ~ . - total_day_charge, train, cp = 0.002)""")
    small, tree = rt.rpart("y ~ .", train), rt.rpart("y ~ .", train, cp=0, minsplit=5)
    means = rt.rpart("total_day_minutes ~ . - total_day_charge", train, cp=0.002)
    nodes, path = tree.frame.index.tolist(), Path(folder, "tree.rds")
    rows = Path(folder, "rows.rds")
    R.run(f'saveRDS(tree, "{path}"); saveRDS(train, "{rows}")')
    return {
        "print a tree": (lambda: repr(tree), "print(tree)"),
        "summary of a tree": (lambda: rt.summary(tree), "summary(tree)"),
        "printcp": (lambda: rt.printcp(tree), "printcp(tree)"),
        "labels": (lambda: rt.labels(tree), "labels(tree)"),
        "path_rpart": (
            lambda: rt.path_rpart(tree, nodes),
            "path.rpart(tree, rownames(tree$frame))",
        ),
        "rpart_rules": (lambda: rt.rpart_rules(tree), "rpart.rules(tree)"),
        "residuals": (lambda: rt.residuals(tree), "residuals(tree)"),
        "prune(cp=)": (lambda: rt.prune(tree, cp=0.005), "prune(tree, cp = 0.005)"),
        "snip_rpart": (lambda: rt.snip_rpart(tree, [2]), "snip.rpart(tree, 2)"),
        # R's xpred.rpart can crash unless it directly follows its fit.
        "rpart and xpred_rpart": (
            lambda: rt.xpred_rpart(rt.rpart("y ~ .", train)),
            "xpred.rpart(rpart(y ~ ., train))",
        ),
        "readRDS of a tree": (lambda: rt.readRDS(path), f'readRDS("{path}")'),
        "readRDS of a frame": (lambda: rt.readRDS(rows), f'readRDS("{rows}")'),
        "rpart_plot": plotted(lambda: rt.rpart_plot(small), "rpart.plot(small)"),
        "plotcp": plotted(lambda: rt.plotcp(small), "plotcp(small)"),
        "meanvar": plotted(lambda: rt.meanvar(means), "meanvar(means)"),
    }


def forest_calls(train, _):
    x, y = train.drop(columns="y"), train["y"]
    R.run("""x <- train[names(train) != "y"];
        forest <- randomForest(y ~ ., train, ntree = 100, importance = TRUE)""")
    forest = rt.randomForest("y ~ .", train, ntree=100, importance=True)
    return {
        "print a forest": (lambda: repr(forest), "print(forest)"),
        "importance": (lambda: rt.importance(forest), "randomForest::importance(forest)"),
        "getTree": (lambda: rt.getTree(forest, 1, True), "getTree(forest, 1, TRUE)"),
        "treesize": (lambda: rt.treesize(forest), "treesize(forest)"),
        "varUsed": (lambda: rt.varUsed(forest), "varUsed(forest)"),
        "margin": (lambda: rt.margin(forest), "margin(forest)"),
        "combine": (lambda: rt.combine(forest, forest), "combine(forest, forest)"),
        "grow": (lambda: rt.grow(forest, 20), "grow(forest, 20)"),
        "partialPlot": (
            lambda: rt.partialPlot(forest, train, "total_day_minutes", plot=False),
            "partialPlot(forest, train, total_day_minutes, plot = FALSE)",
        ),
        "tuneRF": (lambda: rt.tuneRF(x, y, plot=False), "tuneRF(x, train$y, plot = FALSE)"),
        "rfcv": (lambda: rt.rfcv(x, y, ntree=10), "rfcv(x, train$y, ntree = 10)"),
        "plot a forest": plotted(lambda: rt.plot(forest), "plot(forest)"),
        "varImpPlot": plotted(lambda: rt.varImpPlot(forest), "varImpPlot(forest)"),
    }


def proximity_calls(train, _):
    """These compare all pairs of rows, so they get a twelfth of them."""
    few = train[: len(train) // 12]
    holes = few.mask((np.random.default_rng(0).random(few.shape) < 0.1) & (few.columns != "y"))
    x, near = few.select_dtypes("number"), rt.randomForest("y ~ .", few, proximity=True)
    R.send(few=few, holes=holes, numbers=x)
    R.run("near <- randomForest(y ~ ., few, proximity = TRUE)")
    return {
        "forest with proximity": (
            lambda: rt.randomForest("y ~ .", few, ntree=100, proximity=True),
            "randomForest(y ~ ., few, ntree = 100, proximity = TRUE)",
        ),
        "unsupervised forest": (
            lambda: rt.randomForest(x, ntree=100),
            "randomForest(numbers, ntree = 100)",
        ),
        "rfImpute": (
            lambda: rt.rfImpute("y ~ .", holes, iter=2),
            "rfImpute(y ~ ., holes, iter = 2)",
        ),
        "outlier": (lambda: rt.outlier(near), "outlier(near)"),
        "classCenter": (
            lambda: rt.classCenter(x, few["y"], near.proximity),
            "classCenter(numbers, few$y, near$proximity)",
        ),
        "MDSplot": plotted(lambda: rt.MDSplot(near, few["y"]), "MDSplot(near, few$y)"),
    }


def other_calls(train, _):
    holes = train.mask(np.random.default_rng(0).random(train.shape) < 0.02)
    y, day, night = train["y"], train["total_day_minutes"], train["total_night_minutes"]
    guess = y.sample(frac=1, random_state=0).set_axis(y.index)
    curves = rt.roc(y, day), rt.roc(y, night)
    R.send(holes=holes, guesses=guess.to_frame())
    R.run("""day <- roc(train$y, train$total_day_minutes, quiet = TRUE); n <- nrow(train);
        night <- roc(train$y, train$total_night_minutes, direction = day$direction, quiet = TRUE);
        invisible(loadNamespace("caret"))""")
    return {
        "glm": (lambda: rt.glm("y ~ .", "binomial", train), "glm(y ~ ., binomial, train)"),
        "roc": (lambda: rt.roc(y, day), "roc(train$y, train$total_day_minutes, quiet = TRUE)"),
        "roc_test": (lambda: rt.roc_test(*curves), "roc.test(day, night)"),
        "table": (lambda: rt.table(guess, y), "table(guesses$y, train$y)"),
        "confusionMatrix": (
            lambda: rt.confusionMatrix(guess, y),
            "caret::confusionMatrix(guesses$y, train$y)",
        ),
        "na_omit": (lambda: rt.na_omit(holes), "na.omit(holes)"),
        "na_roughfix": (lambda: rt.na_roughfix(holes), "na.roughfix(holes)"),
        "sample": (lambda: rt.sample(len(train)), "sample(n)"),
        "rnorm": (lambda: rt.rnorm(len(train)), "rnorm(n)"),
    }


def table_calls(train, _):
    y, plan, day = train["y"], train["international_plan"], train["total_day_minutes"]
    counts, pred = rt.table(plan, y), rt.prediction(day, y)
    curve = rt.performance(pred, "tpr", "fpr")
    R.run("""counts <- table(train$international_plan, train$y);
        pred <- ROCR::prediction(train$total_day_minutes, train$y);
        curve <- ROCR::performance(pred, "tpr", "fpr")""")
    return {
        "xtabs": (
            lambda: rt.xtabs("total_day_minutes ~ international_plan + y", train),
            "xtabs(total_day_minutes ~ international_plan + y, train)",
        ),
        "prop_table": (lambda: rt.prop_table(counts, 1), "prop.table(counts, 1)"),
        "addmargins": (lambda: rt.addmargins(counts), "addmargins(counts)"),
        "summary of a frame": (lambda: repr(rt.summary(train)), "print(summary(train))"),
        "chisq_test": (
            lambda: rt.chisq_test(plan, y),
            "chisq.test(train$international_plan, train$y)",
        ),
        "t_test": (
            lambda: rt.t_test("total_day_minutes ~ y", train),
            "t.test(total_day_minutes ~ y, train)",
        ),
        "prediction": (
            lambda: rt.prediction(day, y),
            "ROCR::prediction(train$total_day_minutes, train$y)",
        ),
        "performance": (
            lambda: rt.performance(pred, "tpr", "fpr"),
            'ROCR::performance(pred, "tpr", "fpr")',
        ),
        "plot a performance": plotted(
            lambda: curve.plot(colorize=True), "ROCR::plot(curve, colorize = TRUE)"
        ),
    }


def linear_calls(train, _):
    numbers = "total_day_minutes ~ . - total_day_charge"
    few = "y ~ international_plan + total_day_minutes + number_customer_service_calls"
    telco = pd.concat(
        [R.fetch("wa_churn", "modeldata").dropna()] * round(len(train) / 3500), ignore_index=True
    )
    R.send(telco=telco)
    R.run(f"""linear <- lm({numbers}, train); short <- lm(total_day_minutes ~ y, train);
        full <- glm(y ~ ., binomial, train); few <- glm({few}, binomial, train);
        churn <- glm(churn ~ ., binomial, telco); invisible(loadNamespace("car"))""")
    linear, short = rt.lm(numbers, train), rt.lm("total_day_minutes ~ y", train)
    full, small = rt.glm("y ~ .", "binomial", train), rt.glm(few, "binomial", train)
    churn = rt.glm("churn ~ .", "binomial", telco)
    return {
        "lm": (lambda: rt.lm(numbers, train), f"lm({numbers}, train)"),
        "summary of an lm": (lambda: rt.summary(linear), "print(summary(linear))"),
        "prediction intervals": (
            lambda: rt.predict(linear, train, interval="prediction"),
            'predict(linear, train, interval = "prediction")',
        ),
        "anova of two lms": (lambda: rt.anova(short, linear), "anova(short, linear)"),
        "anova of a glm": (lambda: rt.anova(full), "anova(full)"),
        "drop1 of a glm": (lambda: rt.drop1(full), "drop1(full)"),
        "step of an lm": (lambda: rt.step(linear), "step(linear)"),
        "step of a glm, on the Telco data": (lambda: rt.step(churn), "step(churn)"),
        "confint of a glm": (lambda: rt.confint(small), "suppressMessages(confint(few))"),
        "cooks_distance": (lambda: rt.cooks_distance(full), "cooks.distance(full)"),
        "vif": (lambda: rt.vif(full), "car::vif(full)"),
        "plot an lm": plotted(lambda: rt.plot(linear), "par(mfrow = c(2, 2)); plot(linear)"),
    }


def other_learner_calls(train, _):
    fit, few = rt.tree("y ~ .", train), train[: len(train) // 3]
    R.send(few=few)
    R.run("fit <- tree::tree(y ~ ., train, model = TRUE)")
    return {
        "tree": (lambda: rt.tree("y ~ .", train), "tree::tree(y ~ ., train)"),
        "cv_tree": (lambda: rt.cv_tree(fit), "tree::cv.tree(fit)"),
        "cforest, 50 trees on a third of the rows": (
            lambda: rt.cforest("y ~ .", few, ntree=50),
            "partykit::cforest(y ~ ., few, ntree = 50)",
        ),
    }


def survival_calls(train, _):
    # Each charge is a multiple of its minutes, so it would add nothing.
    rows = train.drop(columns=train.filter(like="charge").columns)
    rows["days"] = rows.pop("total_night_minutes") + np.random.default_rng(0).random(len(rows))
    rows["months"], rows["left"] = rows["days"] // 30, (rows.pop("y") == "yes") * 1.0
    model, tied = "Surv(days, left) ~ . - months", "Surv(months, left) ~ . - days"
    groups, score = "Surv(days, left) ~ international_plan", "Surv(days, left) ~ total_day_minutes"
    R.send(rows=rows)
    return {
        "coxph and its summary": (
            lambda: rt.summary(rt.coxph(model, rows)),
            f"summary(coxph({model}, rows))",
        ),
        "coxph, with tied times": (lambda: rt.coxph(tied, rows), f"coxph({tied}, rows)"),
        "survfit": (lambda: rt.survfit(groups, rows), f"survfit({groups}, rows)"),
        "survdiff": (lambda: rt.survdiff(groups, rows), f"survdiff({groups}, rows)"),
        "concordance": (lambda: rt.concordance(score, rows), f"concordance({score}, rows)"),
    }


def preprocessing_calls(train, _):
    x = train.select_dtypes("number")
    # R imputes a row at a time, so only a few rows have gaps.
    holes = x.mask(np.random.default_rng(0).random(x.shape) < 30 / x.size)
    R.send(numbers=x, holes=holes)
    R.run("contr.ltfr <- caret::contr.ltfr")  # dummyVars needs it, and caret would mask margin.

    def transformed(steps, frame, name):
        listed = ", ".join(f'"{step}"' for step in steps)
        code = f"predict(caret::preProcess({name}, c({listed})), {name})"
        return lambda: rt.predict(rt.preProcess(frame, steps), frame), code

    recipes = ["center", "scale"], ["nzv", "corr"], ["BoxCox"], ["YeoJohnson"], ["pca"]
    calls = {f"preProcess: {', '.join(own)}": transformed(own, x, "numbers") for own in recipes}
    # Its time grows with the square of the rows, so it gets a third of them.
    few, control = train[: len(train) // 3], rt.trainControl("cv", 3)
    R.send(few=few)
    return calls | {
        "preProcess: knnImpute": transformed(["knnImpute"], holes, "holes"),
        "dummyVars": (
            lambda: rt.predict(rt.dummyVars("~ .", train), train),
            "predict(caret::dummyVars(~ ., train), train)",
        ),
        "train of knn": (
            lambda: rt.train("y ~ .", few, "knn", preProcess="scale", trControl=control),
            'caret::train(y ~ ., few, "knn", preProcess = "scale", '
            'trControl = caret::trainControl("cv", 3))',
        ),
    }


def timings(group, train):
    R.send(train=train)
    R.run("set.seed(1)")
    rt.set_seed(1)
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        calls = group(train, folder).items()
        return {label: (timed_warm(call), R.timed(code)) for label, (call, code) in calls}


def table_of(title, *groups):
    columns = "rtree", "R", "Ratio", "rtree, 10 × rows", "R", "Ratio"
    heading(f"{title}, on the churn data: seconds", "Call", *columns)
    for group in groups:
        usual, larger = (timings(group, customers(copies)) for copies in (1, 10))
        for label in usual:
            pairs = usual[label], larger[label]
            row(label, *(cell for pair in pairs for cell in (*map(seconds, pair), ratio(*pair))))
    rt.set_seed(None)


def beside_r(_):
    groups = tree_calls, forest_calls, proximity_calls, table_calls, linear_calls, other_calls
    table_of("Other functions", *groups)


def other_packages(_):
    groups = other_learner_calls, survival_calls, preprocessing_calls
    table_of("tree, cforest, survival, preprocessing and nearest neighbours", *groups)

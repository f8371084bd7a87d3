"""Few taxi riders leave no tip: sampling, weights and cutoffs for a rare class."""

import numpy as np
import pandas as pd

import rtree as rt
from tests.scripts.compare import load

taxi = load("taxi")
rides = taxi.head(2000).copy()
rides["tip"] = rides["tip"].cat.reorder_categories(["no", "yes"])
rt.table(rides["tip"])  # value

rt.set_seed(42)
index = rt.createDataPartition(rides["tip"], p=0.7, list=False)  # runs
train_data = rides[index]
test_data = rides[~index]

rt.set_seed(42)
down_train = rt.downSample(x=train_data.iloc[:, 1:], y=train_data["tip"], yname="tip")  # value
rt.table(down_train["tip"])  # value
up_train = rt.upSample(x=train_data.iloc[:, 1:], y=train_data["tip"])  # value
rt.table(up_train["Class"])  # value


def fiveStats(*args, **named):
    return pd.concat([rt.twoClassSummary(*args, **named), rt.defaultSummary(*args, **named)])


ctrl = rt.trainControl(
    method="cv", number=3, classProbs=True, summaryFunction=fiveStats, savePredictions=True
)  # runs
rt.set_seed(5627)
orig_fit = rt.train(
    "tip ~ .",
    data=train_data,
    method="gbm",
    tuneLength=1,
    verbose=False,
    metric="ROC",
    trControl=ctrl,
)  # text
rt.getTrainPerf(orig_fit)  # value

model_weights = np.where(
    train_data["tip"] == "no",
    0.5 / sum(train_data["tip"] == "no"),
    0.5 / sum(train_data["tip"] == "yes"),
)
rt.set_seed(5627)
weighted_fit = rt.train(
    "tip ~ .",
    data=train_data,
    method="gbm",
    tuneLength=1,
    verbose=False,
    weights=model_weights,
    metric="ROC",
    trControl=ctrl,
)  # text

ctrl.sampling = "down"  # runs
rt.set_seed(5627)
down_fit = rt.train(
    "tip ~ .",
    data=train_data,
    method="gbm",
    tuneLength=1,
    verbose=False,
    metric="ROC",
    trControl=ctrl,
)  # runs
print(down_fit)  # text
print(rt.confusionMatrix(down_fit))  # text

model_list = {"original": orig_fit, "weighted": weighted_fit, "down": down_fit}
print(rt.summary(rt.resamples(model_list), metric="ROC"))  # text


def test_roc(model):
    return rt.roc(
        test_data["tip"], rt.predict(model, test_data, type="prob")["no"], levels=["yes", "no"]
    )


[rt.auc(test_roc(model)) for model in model_list.values()]  # differs: no score is reversed
rt.ggroc({name: test_roc(model) for name, model in model_list.items()})  # plot

rt.set_seed(5627)
pr_fit = rt.train(
    "tip ~ .",
    data=train_data,
    method="rpart",
    tuneLength=3,
    metric="AUC",
    trControl=rt.trainControl(
        method="cv", number=3, classProbs=True, summaryFunction=rt.prSummary, sampling="up"
    ),
)  # runs
pr_fit.results  # differs: the whole precision-recall area

n_rare = sum(train_data["tip"] == "no")
rt.set_seed(1)
balanced_rf = rt.randomForest(
    "tip ~ .", data=train_data, ntree=50, strata=train_data["tip"], sampsize=[n_rare, n_rare]
)  # runs
print(balanced_rf)  # text
weighted_rf = rt.randomForest(
    "tip ~ .", data=train_data, ntree=50, classwt={"no": 10, "yes": 1}
)  # runs
weighted_rf.confusion  # value

rf_class = rt.predict(balanced_rf, test_data, cutoff=[0.4, 0.6])  # differs: tied votes
print(rt.confusionMatrix(rf_class, test_data["tip"], mode="prec_recall"))  # differs: tied votes
rt.precision(rf_class, test_data["tip"])  # differs: tied votes
rt.recall(rf_class, test_data["tip"])  # differs: tied votes
rt.F_meas(rf_class, test_data["tip"])  # differs: tied votes
rt.negPredValue(rf_class, test_data["tip"])  # differs: tied votes

rt.thresholder(
    orig_fit, threshold=np.linspace(0.05, 0.2, 4), statistics=["Sensitivity", "Specificity", "J"]
)  # value
scores = pd.DataFrame(
    {
        "tip": test_data["tip"],
        "gbm": rt.predict(orig_fit, test_data, type="prob")["no"],
        "rf": rt.predict(balanced_rf, test_data, type="prob")["no"],
    }
)  # value
gains = rt.lift("tip ~ gbm + rf", data=scores)  # text
rt.plot(gains, auto_key=True)  # plot
rt.calibration("tip ~ gbm + rf", data=scores, cuts=5).data  # value

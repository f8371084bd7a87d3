"""Who drops out of health insurance? A churn-style study with caret and pROC."""

import numpy as np
import pandas as pd

import rtree as rt
from tests.scripts.compare import load

HealthInsurance = load("HealthInsurance")
people = HealthInsurance.head(1200).copy()
people["Lapsed"] = pd.Categorical(np.where(people["insurance"] == "no", "Yes", "No"))
del people["insurance"]
rt.prop_table(rt.table(people["Lapsed"]))  # value
rt.nearZeroVar(people, saveMetrics=True)  # value

rt.set_seed(2019)
inTrain = rt.createDataPartition(y=people["Lapsed"], p=0.7, list=False)  # runs
training = people[inTrain]
testing = people[~inTrain]

ctrl = rt.trainControl(
    method="cv",
    number=3,
    classProbs=True,
    summaryFunction=rt.twoClassSummary,
    savePredictions="final",
)  # runs

rt.set_seed(7)
glm_fit = rt.train(
    "Lapsed ~ .", data=training, method="glm", family="binomial", metric="ROC", trControl=ctrl
)  # runs
print(glm_fit)  # text
print(rt.summary(glm_fit))  # text
np.exp(rt.coef(glm_fit.finalModel))  # value

rt.set_seed(7)
cart_fit = rt.train(
    "Lapsed ~ .",
    data=training,
    method="rpart",
    metric="ROC",
    tuneGrid=rt.expand_grid(cp=np.linspace(0, 0.02, 5)),
    trControl=ctrl,
)  # runs
cart_fit.bestTune  # value
rt.plot(cart_fit)  # plot
rt.rpart_plot(cart_fit.finalModel, type=2, extra=104)  # plot

rt.set_seed(7)
rf_fit = rt.train(
    "Lapsed ~ .",
    data=training,
    method="rf",
    metric="ROC",
    ntree=40,
    tuneGrid=pd.DataFrame({".mtry": [2, 4]}),
    importance=True,
    trControl=ctrl,
)  # runs
print(rf_fit)  # text
print(rf_fit.finalModel)  # text
print(rt.varImp(rf_fit))  # text
rt.plot(rt.varImp(rf_fit), top=10, main="Random forest")  # plot

rt.set_seed(7)
gbm_fit = rt.train(
    "Lapsed ~ .",
    data=training,
    method="gbm",
    metric="ROC",
    tuneLength=2,
    trControl=ctrl,
    verbose=False,
)  # runs
gbm_fit.results  # value
rt.ggplot(gbm_fit)  # plot

rt.set_seed(7)
knn_fit = rt.train(
    "Lapsed ~ .",
    data=training,
    method="knn",
    metric="ROC",
    tuneLength=3,
    preProcess=["center", "scale"],
    trControl=ctrl,
)  # runs
print(knn_fit)  # text

results = rt.resamples(
    {"GLM": glm_fit, "CART": cart_fit, "RF": rf_fit, "GBM": gbm_fit, "KNN": knn_fit}
)  # runs
print(rt.summary(results))  # text
rt.bwplot(results, layout=[3, 1])  # plot
rt.dotplot(results, metric="ROC")  # plot
rt.modelCor(results)  # value

glm_pred = rt.predict(glm_fit, newdata=testing)  # value
print(rt.confusionMatrix(glm_pred, testing["Lapsed"], positive="Yes"))  # text
rf_cm = rt.confusionMatrix(
    rt.predict(rf_fit, testing), testing["Lapsed"], positive="Yes", mode="everything"
)  # text
rf_cm.byClass[["Precision", "Recall", "F1"]]  # value
rt.fourfoldplot(rf_cm.table)  # plot

glm_prob = rt.predict(glm_fit, testing, type="prob")["Yes"]  # value
gbm_prob = rt.predict(gbm_fit, testing, type="prob")["Yes"]  # value
glm_roc = rt.roc(response=testing["Lapsed"], predictor=glm_prob)  # text
gbm_roc = rt.roc(testing["Lapsed"], gbm_prob)  # text
rt.plot(glm_roc, col="blue", legacy_axes=True, print_auc=True)  # plot
rt.lines(gbm_roc, col="red")  # plot
rt.auc(gbm_roc)  # value
print(rt.roc_test(glm_roc, gbm_roc))  # text
rt.coords(gbm_roc, "best", ret=["threshold", "sensitivity", "specificity"])  # value

"""Which party did people vote for? Three classes, with caret."""

import pandas as pd

import rtree as rt
from tests.scripts.compare import load

BEPS = load("BEPS")
voters = BEPS.head(800).copy()
voters["vote"] = voters["vote"].cat.rename_categories(["Con", "Lab", "Lib"])
round(rt.prop_table(rt.table(voters["vote"])) * 100, 1)  # value
rt.featurePlot(x=voters[["age", "Europe"]], y=voters["vote"], plot="box")  # plot

rt.set_seed(11)
keep = rt.createDataPartition(voters["vote"], p=0.75, list=False)  # runs
dataset = voters[keep]
validation = voters[~keep]
control = rt.trainControl(method="cv", number=3, classProbs=True, savePredictions="final")  # runs

rt.set_seed(7)
...  # missing: the method "lda"
...  # missing: the method "lda"
rt.set_seed(7)
fit_cart = rt.train(
    "vote ~ .",
    data=dataset,
    method="rpart",
    metric="Kappa",
    tuneLength=5,
    parms={"split": "information"},
    trControl=control,
)  # text
rt.prp(fit_cart.finalModel, box_palette="Reds", tweak=1.2)  # plot
rt.set_seed(7)
fit_knn = rt.train(
    "vote ~ .",
    data=dataset,
    method="knn",
    metric="Kappa",
    preProcess="range",
    tuneGrid=pd.DataFrame({"k": [11, 21]}),
    trControl=control,
)  # text
rt.plot(fit_knn)  # plot
rt.set_seed(7)
fit_rf = rt.train(
    "vote ~ .",
    data=dataset,
    method="rf",
    metric="Kappa",
    ntree=31,
    tuneLength=2,
    importance=True,
    trControl=control,
)  # text
fit_rf.resample  # value
print(rt.varImp(fit_rf))  # text
print(rt.confusionMatrix(fit_rf, norm="average"))  # text

results = rt.resamples({"cart": fit_cart, "knn": fit_knn, "rf": fit_rf})  # runs
rt.summary(results).statistics["Kappa"]  # value
rt.dotplot(results)  # plot
rt.parallelplot(results)  # plot
rt.dotplot(rt.diff(results))  # plot

predictions = rt.predict(fit_cart, validation)  # value
cm = rt.confusionMatrix(predictions, validation["vote"])  # text
cm.overall["Accuracy"]  # value
cm.byClass["Balanced Accuracy"].mean()  # value
probs = rt.predict(fit_rf, validation, type="prob")  # value
rt.mnLogLoss(probs.assign(obs=validation["vote"]), lev=validation["vote"].cat.categories)  # value
rt.auc(rt.multiclass_roc(validation["vote"], probs))  # value
rt.auc(rt.roc(validation["vote"] == "Lib", probs["Lib"]))  # value

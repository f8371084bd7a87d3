# %% [markdown]
# # A churn study beside its R
#
# A study of the Telco churn data. Each R line stands above its port, which prints R's numbers.
#
# Run it with `python vignettes/telco.py`. The plots are saved under `output/`.

# %%
from pathlib import Path

import numpy as np

import rtree as rt

output = Path("output")
output.mkdir(exist_ok=True)

# R: library(caret); library(rpart); library(rpart.plot); library(randomForest); library(pROC)
# R: telco <- na.omit(as.data.frame(modeldata::wa_churn))
telco = rt.na_omit(rt.data("wa_churn"))
# glm models the second level, so "Yes" goes second.
# R: telco$churn <- relevel(telco$churn, "No")
telco["churn"] = telco["churn"].cat.reorder_categories(["No", "Yes"])

# %% [markdown]
# ## Who leaves?
#
# 43% of those on monthly contracts, and 3% of those on two-year ones.

# %%
# R: counts <- table(Contract = telco$contract, Churn = telco$churn)
counts = rt.table(Contract=telco["contract"], Churn=telco["churn"])
# R: addmargins(counts)
print(rt.addmargins(counts))
# R: round(prop.table(counts, 1), 3)
print(round(rt.prop_table(counts, 1), 3))
# R: chisq.test(counts)
print(rt.chisq_test(counts))

# %% [markdown]
# ## Set 30% of the customers aside
#
# A split is a mask here, and not row numbers.

# %%
# R: set.seed(2024)
rt.set_seed(2024)
# R: idx <- createDataPartition(telco$churn, p = 0.7, list = FALSE)
idx = rt.createDataPartition(telco["churn"], p=0.7, list=False)
# R: train <- telco[idx, ]; test <- telco[-idx, ]
train, test = telco[idx], telco[~idx]

# %% [markdown]
# ## Logistic regression
#
# Its terms are chosen by AIC.

# %%
# R: full <- glm(churn ~ tenure + contract + internet_service + payment_method + monthly_charges +
# R:   paperless_billing + senior_citizen + partner + female, family = binomial, data = train)
full = rt.glm(
    "churn ~ tenure + contract + internet_service + payment_method + monthly_charges +"
    "paperless_billing + senior_citizen + partner + female",
    family="binomial",
    data=train,
)
# R: logit <- step(full, trace = 0)
logit = rt.step(full, trace=0)
# R: summary(logit)
print(rt.summary(logit))

# %%
# R: anova(logit, full, test = "Chisq")
print(rt.anova(logit, full, test="Chisq"))
# R: car::vif(logit)
print(rt.vif(logit))

# %%
# R: p_logit <- predict(logit, test, type = "response")
p_logit = rt.predict(logit, test, type="response")
# R: table(Predicted = ifelse(p_logit > 0.5, "Yes", "No"), Actual = test$churn)
print(rt.table(Predicted=np.where(p_logit > 0.5, "Yes", "No"), Actual=test["churn"]))

# %% [markdown]
# ## A tree, to show to people

# %%
# R: tree <- rpart(churn ~ ., data = train, method = "class", cp = 0.005)
tree = rt.rpart("churn ~ .", data=train, method="class", cp=0.005)
# R: printcp(tree)
rt.printcp(tree)

# %%
# R: rpart.plot(tree, type = 4, extra = 106, box.palette = "GnRd")
ax = rt.rpart_plot(tree, type=4, extra=106, box_palette="GnRd")
ax.figure.savefig(output / "telco_tree.png")

# %% [markdown]
# ## A forest

# %%
# R: forest <- randomForest(churn ~ ., data = train, ntree = 200)
forest = rt.randomForest("churn ~ .", data=train, ntree=200)
# R: print(forest)
print(forest)
# R: varImpPlot(forest, n.var = 10)
rt.varImpPlot(forest, n_var=10).figure.savefig(output / "telco_importance.png")

# %% [markdown]
# ## Tuning
#
# A tree tuned for the area under the ROC curve, on folds with as many leavers as stayers.

# %%
# R: control <- trainControl(method = "cv", number = 5, classProbs = TRUE,
# R:   summaryFunction = twoClassSummary, sampling = "down")
control = rt.trainControl(
    method="cv", number=5, classProbs=True, summaryFunction=rt.twoClassSummary, sampling="down"
)
# R: tuned <- train(churn ~ ., data = train, method = "rpart", metric = "ROC",
# R:   trControl = control, tuneLength = 8)
tuned = rt.train(
    "churn ~ .", data=train, method="rpart", metric="ROC", trControl=control, tuneLength=8
)
# R: print(tuned)
print(tuned)

# %%
# R: confusionMatrix(predict(tuned, test), test$churn, positive = "Yes")
print(rt.confusionMatrix(rt.predict(tuned, test), test["churn"], positive="Yes"))

# %% [markdown]
# ## Which model ranks the customers best?

# %%
# R: roc_logit <- roc(test$churn, p_logit)
roc_logit = rt.roc(test["churn"], p_logit)
# R: roc_forest <- roc(test$churn, predict(forest, test, type = "prob")[, "Yes"])
roc_forest = rt.roc(test["churn"], rt.predict(forest, test, type="prob")["Yes"])
# R: roc.test(roc_logit, roc_forest)
print(rt.roc_test(roc_logit, roc_forest))
# R: plot(roc_logit)
ax = rt.plot(roc_logit, label="Logistic regression")
# R: plot(roc_forest, add = TRUE, col = "red")
rt.plot(roc_forest, add=True, col="red", label="Forest")
ax.figure.savefig(output / "telco_roc.png")

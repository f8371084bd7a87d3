"""Who survived the Titanic: features from names and families, trees, and two kinds of forest."""

import numpy as np

import rtree as rt
from tests.scripts.compare import load

all = load("titanic_train")

rt.prop_table(rt.table(all["Sex"], all["Survived"]), 1)  # value
first = rt.rpart(
    "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked", data=all, method="class"
)  # text
rt.plot(first)  # plot
rt.text(first)  # plot
rt.fancyRpartPlot(first)  # plot
deep = rt.rpart(
    "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked",
    data=all,
    method="class",
    control=rt.rpart_control(minsplit=2, cp=0),
)  # text
np.mean(rt.predict(deep, all, type="class") == all["Survived"])  # value

all["Title"] = all["Name"].str.replace(r".*, ([^.]*)\..*", r"\1", regex=True)
all.loc[~all["Title"].isin(["Mr", "Mrs", "Miss", "Master"]), "Title"] = "Rare"
all["Title"] = all["Title"].astype("category")
all["Family"] = all["SibSp"] + all["Parch"] + 1
all["Deck"] = all["Cabin"].str[:1].replace("", "U").astype("category")
all["Embarked"] = all["Embarked"].replace("", "S").astype("category")
all["Sex"] = all["Sex"].astype("category")
ages = rt.rpart(
    "Age ~ Pclass + Sex + SibSp + Parch + Fare + Title",
    data=all[all["Age"].notna()],
    method="anova",
)  # text
all.loc[all["Age"].isna(), "Age"] = rt.predict(ages, all[all["Age"].isna()])  # value

rt.set_seed(1912)
rows = rt.sample(len(all), 0.8 * len(all))  # value
train = all.iloc[rows - 1]
test = all.drop(train.index)
fit = rt.rpart(
    "Survived ~ Pclass + Sex + Age + Fare + Embarked + Title + Family + Deck",
    data=train,
    method="class",
    cp=0.002,
)  # text
rt.printcp(fit)  # text
rt.plotcp(fit)  # plot
print(rt.summary(fit, cp=0.05))  # text
fit.variable_importance  # value
best = fit.cptable.loc[fit.cptable["xerror"].idxmin(), "CP"]  # value
pruned = rt.prune(fit, cp=best)  # text
rt.rpart_plot(pruned, type=4, extra=104, box_palette="RdGn", shadow_col="gray", nn=True)  # plot
rt.prp(
    pruned,
    type=2,
    extra=106,
    faclen=0,
    fallen_leaves=True,
    box_col=np.array(["pink", "palegreen3"])[pruned.frame["yval"] - 1],
)  # plot
rt.rpart_rules(pruned, style="tall", cover=True)  # runs
rt.plot(rt.as_party(pruned))  # plot
guess = rt.predict(pruned, test, type="class")  # value
rt.table(test["Survived"], guess)  # value
rt.predict(pruned, test).iloc[:, 1]  # value
rt.rpart_predict(pruned, test.iloc[:3], rules=True)  # runs

rt.set_seed(415)
rf = rt.randomForest(
    "as.factor(Survived) ~ Pclass + Sex + Age + Fare + Embarked + Title + Family + Deck",
    data=train,
    importance=True,
    ntree=60,
)  # text
rt.plot(rf, ylim=(0, 0.4))  # plot
rt.varImpPlot(rf, main="What mattered", pch=19, col="navy")  # plot
round(rt.importance(rf)["MeanDecreaseGini"], 2)  # value
rf.confusion  # value
rt.predict(rf, test, type="prob")  # value
rt.table(rt.predict(rf, test), test["Survived"])  # value

single = rt.ctree(
    "as.factor(Survived) ~ Pclass + Sex + Age + Fare + Title + Family", data=train
)  # text
rt.plot(single, type="simple")  # plot
rt.table(rt.predict(single, test), test["Survived"])  # value
rt.set_seed(415)
cf = rt.cforest(
    "as.factor(Survived) ~ Pclass + Sex + Age + Fare + Title + Family", data=train, ntree=10, mtry=3
)  # runs
rt.predict(cf, test, type="response")  # value

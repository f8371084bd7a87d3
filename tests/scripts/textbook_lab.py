"""A course's lab on trees: which stores sell many car seats, and what baseball players earn."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import rtree as rt
from tests.scripts.compare import load

stores = load("Carseats")
stores["Busy"] = pd.Categorical(np.where(stores["Sales"] > 9, "Yes", "No"))
whole = rt.tree("Busy ~ . - Sales", stores)  # text
print(rt.summary(whole))  # text
rt.plot(whole)  # plot
rt.text(whole, pretty=0)  # plot

rt.set_seed(14)
train = rt.sample(range(1, len(stores) + 1), 250)  # value
held = stores.drop(stores.index[train - 1])
grown = rt.tree("Busy ~ . - Sales", stores, subset=train)  # text
guess = rt.predict(grown, held, type="class")  # differs: R draws the class of a tied leaf
rt.table(guess, held["Busy"])  # differs: tied leaf
np.mean(guess == held["Busy"])  # differs: tied leaf

rt.set_seed(5)
cv = rt.cv_tree(grown, FUN=rt.prune_misclass)  # runs
cv["size"]  # value
cv["dev"]  # value
cv["k"]  # value
plt.figure().gca().plot(cv["size"], cv["dev"], "o-")  # plot
small = rt.prune_misclass(grown, best=cv["size"][cv["dev"].idxmin()])  # text
rt.table(rt.predict(small, held, type="class"), held["Busy"])  # differs: tied leaf

players = rt.na_omit(load("Hitters"))
players["Salary"] = np.log(players["Salary"])
rt.set_seed(8)
train = rt.sample(range(1, len(players) + 1), len(players) / 2)  # value
others = players.drop(players.index[train - 1])
actual = others["Salary"]
pay = rt.tree("Salary ~ .", players, subset=train)  # text
print(rt.summary(pay))  # text
cv_pay = rt.cv_tree(pay)  # runs
rt.plot(cv_pay)  # plot
pay4 = rt.prune_tree(pay, best=4)  # text
np.mean((rt.predict(pay4, newdata=others) - actual) ** 2)  # value

rt.set_seed(8)
bag = rt.randomForest(
    "Salary ~ .", data=players, subset=train, mtry=19, ntree=50, importance=True
)  # text
yhat = rt.predict(bag, newdata=others)  # value
np.mean((yhat - actual) ** 2)  # value
forest = rt.randomForest(
    "Salary ~ .", data=players, subset=train, mtry=5, ntree=50, importance=True
)  # text
np.mean((rt.predict(forest, newdata=others) - actual) ** 2)  # value
rt.importance(forest)  # value
rt.varImpPlot(forest)  # plot

rt.set_seed(8)
boost = rt.gbm(
    "Salary ~ .",
    data=players.iloc[train - 1],
    distribution="gaussian",
    n_trees=200,
    interaction_depth=4,
)  # text
rt.summary(boost)  # value
rt.plot(boost, i="CAtBat")  # plot
yhat = rt.predict(boost, newdata=others, n_trees=200)  # value
np.mean((yhat - actual) ** 2)  # value
slow = rt.gbm(
    "Salary ~ .",
    data=players.iloc[train - 1],
    distribution="gaussian",
    n_trees=200,
    interaction_depth=2,
    shrinkage=0.02,
    verbose=False,
)  # text
staged = rt.predict(slow, newdata=others, n_trees=range(20, 201, 20))  # value
(staged.sub(actual, axis=0) ** 2).mean()  # value

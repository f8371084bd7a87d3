"""rpart's grower: arrays in, trees out.

`columns.prepare` sorts the predictors once. A method (`methods.class_method`, `anova_method`,
`poisson_method`) holds the response and the weights. `trees.grow_tree` then grows any number of
trees on them, from any number of threads, and `cp_table.grow_with_table` adds the folds.

R breaks ties by rounding, so the kernels keep the form of its formulas and the order of its sums.
They save time by proving that a candidate cannot win, never by scoring it another way.
"""

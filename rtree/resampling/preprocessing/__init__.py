"""caret's transformations of predictors, on their own and inside `train`."""

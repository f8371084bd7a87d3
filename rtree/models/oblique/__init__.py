"""Trees whose splits may test a weighted sum of numeric predictors."""

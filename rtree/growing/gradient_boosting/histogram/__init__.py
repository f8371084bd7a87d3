"""The quick grower of boosted trees: binned predictors, and sums of gradients by bin."""

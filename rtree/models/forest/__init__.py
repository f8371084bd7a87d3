"""R's randomForest package."""

"""Random forests. Two growers yield batches of trees; everything after that is common to both."""

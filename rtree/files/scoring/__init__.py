"""A model at work on new data, a batch at a time: scores, call lists and checks."""

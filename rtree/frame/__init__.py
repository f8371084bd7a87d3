"""Turn a formula and a data frame into arrays, and replay that on new data."""

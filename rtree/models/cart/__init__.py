"""R's rpart package: the entry function, its fit, and the functions that take such a fit."""

"""AdaBoost on CART trees, with the arguments of R's adabag."""

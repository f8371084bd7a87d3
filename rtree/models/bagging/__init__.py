"""Bagged CART trees, with the arguments of R's ipred."""

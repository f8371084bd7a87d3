"""Compile kernels before they are needed, by running examples that use them."""

"""Quinlan's ID3, extended to numbers, missing values and other criteria."""

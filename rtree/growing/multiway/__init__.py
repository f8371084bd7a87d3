"""Quinlan's trees, ID3 and C4.5: a branch per level, and fractions of rows for missing values."""

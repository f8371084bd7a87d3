"""Splitting rows, and judging learners on the rows that they did not see."""

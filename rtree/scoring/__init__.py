"""A model applied to a table of any size: scores, call lists, checks and loading for SQL."""

"""Rows that describe one customer or case, and so must stay on one side of any split."""

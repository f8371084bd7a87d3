"""Formulas: text to terms, and R's expressions inside calls."""

"""Decide which nodes of a tree to collapse."""

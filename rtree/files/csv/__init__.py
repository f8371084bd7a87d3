"""Delimited text files, as people save them: text → layout → cells → rows → typed columns."""

from rtree.files.csv.reader import read_csv

__all__ = ["read_csv"]

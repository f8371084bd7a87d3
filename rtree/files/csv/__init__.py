"""Delimited text files, as people save them: bytes → layout → cells → typed columns."""

from rtree.files.csv.reader import read_csv

__all__ = ["read_csv"]

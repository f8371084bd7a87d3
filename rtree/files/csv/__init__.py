"""Delimited text files: bytes → text → cells."""

from rtree.files.csv.reader import read_csv

__all__ = ["read_csv"]

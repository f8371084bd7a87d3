"""Cells as people type them, in a text file or a workbook: header → rows → typed columns."""

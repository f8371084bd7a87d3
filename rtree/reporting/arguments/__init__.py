"""The report's arguments, read and checked: its tables and its stakes."""

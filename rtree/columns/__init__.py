"""Any table as named columns of doubles, and labels matched to levels."""

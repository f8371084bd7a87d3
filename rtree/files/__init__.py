"""Read and write files: CSV, saved models and R's data files."""

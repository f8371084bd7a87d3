"""R's tables and tests."""

"""What survival trees are read and judged with: curves, tests, concordance and Cox's model."""

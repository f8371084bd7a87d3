"""The trees of R's tree package."""

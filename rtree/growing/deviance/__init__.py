"""The trees of R's tree package, whose splits lower the deviance."""

"""Turn arrays into trees. Each learner has its own node search."""

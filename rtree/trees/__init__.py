"""The tree that every learner produces, and what can be done with one. Knows no learner."""

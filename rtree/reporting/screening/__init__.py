"""Which rows belong together, and which columns the models may use."""

"""A table that is larger than memory, coded once and kept on disk, and passes over it."""

"""rtree beside its peers, timed in one run. See docs/performance.md."""

"""rpart's trees on a table that is larger than memory, with the cuts of the in-memory grower.

`levels` grows the tree and its folds' trees together, a level at a time. For each level:

- `routes` sends the rows to the new nodes, and `describing` finds each node's size, value and risk;
- `counting` counts each node's rows by bin, and `scores` scores the cuts between bins;
- `search` has the bins that may hide a better cut counted again more finely, until none is left.

That grows every node that rpart could keep. `assembly` then applies cp in rpart's own order, and
has the in-memory grower finish the small nodes.
"""

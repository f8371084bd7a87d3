"""rpart's trees on a `CodedTable`: the tree and its folds' trees, a level at a time.

`levels.grow_levels` grows every node that rpart could keep, from tables of counts by bin.
`search` looks inside the bins that a bound cannot rule out, so its cuts are those of the ordinary
grower. `assembly` then applies cp in rpart's own order, and has that grower finish small nodes.
"""

"""XGBoost's external-memory mode on rows.parquet, with the trees of the `large` suite's gbm."""

import tempfile

import numpy as np
import pyarrow.parquet
import xgboost


class RowGroups(xgboost.DataIter):
    def __init__(self, cache):
        self.file, self.at = pyarrow.parquet.ParquetFile("rows.parquet"), 0
        super().__init__(cache_prefix=f"{cache}/cache")

    def reset(self):
        self.at = 0

    def next(self, input_data):
        if self.at == self.file.num_row_groups:
            return False
        rows, self.at = self.file.read_row_group(self.at).to_pandas(), self.at + 1
        label = rows.pop("y") == "yes"
        input_data(data=rows.to_numpy(np.float32), label=label.to_numpy())
        return True


def main(arguments):
    n_trees, n_splits, threads = map(int, arguments)
    settings = {"objective": "binary:logistic", "eta": 0.1, "subsample": 0.5, "nthread": threads}
    # Level by level takes it fewer passes than best first.
    shape = {"max_depth": n_splits.bit_length(), "max_leaves": n_splits + 1}
    with tempfile.TemporaryDirectory() as folder:
        rows = xgboost.ExtMemQuantileDMatrix(RowGroups(folder), nthread=threads)
        xgboost.train(settings | shape, rows, n_trees)
        del rows
    return 0

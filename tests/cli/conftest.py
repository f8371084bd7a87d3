import re

import pytest

from rtree.cli import main
from tests.files.fits import customers


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers().to_csv("train.csv", index=False, na_rep="NA")
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(arguments)
        output, errors = capsys.readouterr()
        # Whichever test first needs a kernel would hear of it.
        return status, output, re.sub(r"rtree: compiling kernels.*\n", "", errors)

    return run


@pytest.fixture
def small_batches(monkeypatch):
    """Return a function after which a file of a few hundred rows takes many batches and runs."""

    def shrink(size):
        for name, value in {
            "files.reading.BLOCK_BYTES": size,
            "files.csv.splitting.BYTES_TO_JUDGE_BY": 1000,
            "files.parquet.CELLS_PER_BATCH": size // 5,
            "scoring.ordering.RUN_BYTES": 8 * size,
            "scoring.ordering.CHUNKS_PER_RUN": 4,
            "files.table_file.ROWS_IN_MEMORY": size // 20,
        }.items():
            monkeypatch.setattr(f"rtree.{name}", value)

    return shrink

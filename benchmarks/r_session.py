"""One R process that holds the data and times each expression itself."""

import json
import select
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import Timed, best_of

PATIENCE_SECONDS = 40


class RSession:
    def __init__(self):
        self._process = None

    def run(self, code):
        if self._process is None:
            command = ["Rscript", Path(__file__).with_name("server.R")]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
            )
        self._process.stdin.write(" ".join(code.split()) + "\n")
        if not select.select([self._process.stdout], [], [], PATIENCE_SECONDS)[0]:
            self._process.kill()
            self._process = None
            return Timed(PATIENCE_SECONDS, gave_up=True)
        elapsed, _, value = self._process.stdout.readline().strip().partition(" ")
        if not elapsed:
            raise RuntimeError(f"R failed on: {code}")
        return Timed(float(elapsed), value)

    def text(self, code):
        return self.run(code).value

    def timed(self, code):
        self.run("gc()")
        return best_of(lambda: self.run(code))

    def send(self, **frames):
        for name, frame in frames.items():
            types = [getattr(frame[column], "cat", None) for column in frame]
            levels = [[] if cat is None else list(map(str, cat.categories)) for cat in types]
            ordered = [cat is not None and bool(cat.ordered) for cat in types]
            with tempfile.NamedTemporaryFile() as file:
                as_numbers(frame).T.tofile(file.name)
                spec = json.dumps(json.dumps(dict(zip(frame, levels, strict=True))))
                self.run(
                    f'{name} <- read_frame("{file.name}", {len(frame)}, jsonlite::fromJSON({spec}),'
                    f' jsonlite::fromJSON("{json.dumps(ordered)}"))'
                )

    def fetch(self, name, package):
        with tempfile.NamedTemporaryFile() as file:
            self.run(f'data({name}, package = "{package}"); write_frame({name}, "{file.name}")')
            columns = json.loads(Path(file.name).read_text())

        def column(values, levels, ordered):
            values = np.array(values, float)
            if not levels:
                return values
            return pd.Categorical.from_codes(np.nan_to_num(values).astype(int) - 1, levels, ordered)

        return pd.DataFrame({name: column(**parts) for name, parts in columns.items()})


def as_numbers(frame):
    """Return ``values[row, column]``, with factors as their codes."""
    factors = frame.select_dtypes("category")
    codes = {name: factors[name].cat.codes.replace(-1, np.nan) for name in factors}
    return (frame.assign(**codes) if codes else frame).to_numpy(float)


R = RSession()

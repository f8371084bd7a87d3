"""Printouts that differ only where the last bit of a number decides its last digit."""

import re

import numpy as np

NUMBER = re.compile(r"(-?[\d.]+(?:e[-+]\d+)?)")


def differ_by_halves(ours, theirs, held):
    """Say whether the texts differ only in `held` numbers that lie halfway between spellings."""
    ours, theirs = NUMBER.split(ours), NUMBER.split(theirs)
    if ours[::2] != theirs[::2]:
        return False
    pairs = [(a, b) for a, b in zip(ours[1::2], theirs[1::2], strict=True) if a != b]
    return all(np.isclose(held, (float(a) + float(b)) / 2, 1e-12, 0).any() for a, b in pairs)

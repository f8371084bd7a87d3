"""Nearest neighbours have no function of their own."""

from typing import Any, NoReturn

from rtree.base.errors import ArgumentError


def knn(formula: Any = None, data: Any = None) -> NoReturn:
    raise ArgumentError('Nearest neighbours are fitted by train(method="knn"). Update that fit.')

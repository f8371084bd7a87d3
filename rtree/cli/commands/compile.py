"""`rtree compile`."""

from argparse import Namespace

from rtree.cli.messages import show
from rtree.compiling.everything import compile_everything


def run(arguments: Namespace) -> None:
    compile_everything(arguments.native, show)

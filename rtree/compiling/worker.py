"""A worker: run each named example that no other worker has taken, and then print its name."""

import argparse
import hashlib
import os
import threading
from contextlib import ExitStack
from pathlib import Path

from rtree.base import kernel_cache


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--fill", type=Path)
    # Each `rtree compile` must see every example through, whoever else is running it.
    parser.add_argument("--run", default="")
    parser.add_argument("examples", nargs="*")
    arguments = parser.parse_args()
    _end_with_parent()
    kernel_cache.being_filled = arguments.fill
    if not arguments.fill:  # A user's call is waiting for them.
        kernel_cache.on_missing.append(_take_offers)
    folder = kernel_cache.writable_folder()
    with ExitStack() as held:
        for name in arguments.examples if folder else []:
            key = f"{name} {arguments.run}"
            lock = Path(str(folder), hashlib.sha256(key.encode()).hexdigest()[:16])
            if kernel_cache.try_lock(lock, held):
                from rtree.compiling.examples import run_example

                run_example(name)
                print(name, flush=True)
    _take_offers()  # including the rare paths that no example reaches


def _take_offers() -> None:
    while kernel_cache.take_offer():
        pass


def _end_with_parent() -> None:
    """Exit when standard input closes."""
    # On Windows, loading a library would wait for a read of standard input itself.
    from_parent = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def wait() -> None:
        os.read(from_parent, 1)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


if __name__ == "__main__":
    main()

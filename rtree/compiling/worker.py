"""A worker: run each named example that no other worker has taken, and then print its name."""

import argparse
import hashlib
import os
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

from rtree.base import kernel_cache

_is_taking_offers = threading.Lock()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--fill", type=Path)
    parser.add_argument("examples", nargs="*")
    arguments = parser.parse_args()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    kernel_cache.being_filled = arguments.fill
    if not arguments.fill:  # A user's call is waiting for them.
        kernel_cache.on_missing.append(_take_offers)
    folder = kernel_cache.writable_folder()
    with ExitStack() as held:
        for name in arguments.examples if folder else []:
            # Each `rtree compile` must see every example through, whoever else is running it.
            key = f"{name} {os.getppid() if arguments.fill else ''}"
            lock = Path(str(folder), hashlib.sha256(key.encode()).hexdigest()[:16])
            if kernel_cache.try_lock(lock, held):
                from rtree.compiling.examples import run_example

                run_example(name)
                print(name, flush=True)
    _take_offers()  # including the rare paths that no example reaches


def _take_offers() -> None:
    if _is_taking_offers.acquire(blocking=False):
        try:
            while kernel_cache.take_offer():
                pass
        finally:
            _is_taking_offers.release()


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    main()

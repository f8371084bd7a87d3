"""``python -m rtree``."""

import sys

from rtree.cli import main

if __name__ == "__main__":
    sys.exit(main())

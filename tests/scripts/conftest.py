"""The ports are scripts, which must not be run in a search for doctests."""

from pathlib import Path

collect_ignore = [f"{script.stem}.py" for script in Path(__file__).parent.glob("*.R")]

"""The library's messages as single lines that name the command's own options."""

import re
import sys

_SAME_NAMES = (
    "sep|dec|quote|skip|nrows|encoding|sheet|positive|cost|benefit|seed|group|time|test|value"
    "|capacity|unit|currency|keep|top|dialect|prefix"
)
_AS_OPTIONS = (
    (r"See check\(\)", "See 'rtree check'"),
    (r"force=True", "--force"),
    (r"another name, rename it", "another name, pass --rename HEADER=NAME"),
    (r"\bsave_rate=?", "--save-rate "),
    (r"na_strings=(?= )", "--na"),
    (r"its suffix, and read_data\(\)", "its suffix"),
    (r"dayfirst=True", "--day-first"),
    (r"dayfirst=False", "--month-first"),
    (r"earliest_year=", "--earliest-year "),
    (r"header=True", "--header"),
    (r"header=False", "--no-header"),
    (r"na_strings=\[(.*)\]", lambda found: "--na " + found[1].replace("', '", "' --na '")),
    (r"colClasses=\{(.*?): \"character\"\}", r"--text \1"),
    (r"pass colClasses=\{.*?: \"numeric\"\}", "write them with a minus sign"),
    (rf"\b({_SAME_NAMES})=(?=[\"'\d])", r"--\1 "),
    (rf"\b({_SAME_NAMES})=(?![^ .,])", r"--\1"),
    (r"unseen=\"(\w+)\"", r"--unseen \1"),
)


def say(kind: str, message: str) -> None:
    for argument, option in _AS_OPTIONS:
        message = re.sub(argument, option, message)
    # Messages quote files, whose control characters must not reach the terminal.
    line = "".join(sign if sign.isprintable() else "?" for sign in " ".join(message.split()))
    print(f"rtree: {kind}: {line}", file=sys.stderr)


def show(text: str) -> None:
    """Print text, though the terminal may lack some of its letters."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))

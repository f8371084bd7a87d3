"""The library's messages as single lines that name the command's own options."""

import re
import sys

_AS_OPTIONS = (
    (r"dayfirst=True", "--day-first"),
    (r"dayfirst=False", "--month-first"),
    (r"earliest_year=", "--earliest-year "),
    (r"header=True", "--header"),
    (r"header=False", "--no-header"),
    (r"na_strings=\[(.*)\]", lambda found: "--na " + found[1].replace("', '", "' --na '")),
    (r"colClasses=\{(.*?): \"character\"\}", r"--text \1"),
    (r"pass colClasses=\{.*?: \"numeric\"\}", "write them with a minus sign"),
    (r"\b(sep|dec|quote|skip|nrows|encoding|positive|cost|benefit|seed)=(?=[\"'\d])", r"--\1 "),
    (r"\b(sep|dec|quote|skip|nrows|encoding|positive|cost|benefit|seed)=(?![^ .,])", r"--\1"),
    (r"unseen=\"(\w+)\"", r"--unseen \1"),
)


def say(kind: str, message: str) -> None:
    for argument, option in _AS_OPTIONS:
        message = re.sub(argument, option, message)
    # Messages quote files, whose control characters must not reach the terminal.
    line = "".join(sign if sign.isprintable() else "?" for sign in " ".join(message.split()))
    print(f"rtree: {kind}: {line}", file=sys.stderr)

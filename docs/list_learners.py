"""Write the registry's learners into the reference and the public names.

Run it as ``python -m docs.list_learners``.
"""

import re
from pathlib import Path

from rtree.models.registry import LEARNERS

ROOT = Path(__file__).parents[1]


def reference(text: str) -> str:
    rows = (
        f"| `{own.name}` | `{own.class_name}` | {own.description} |\n" for own in LEARNERS.values()
    )
    table = "| Learner | Its fit | |\n|---|---|---|\n" + "".join(rows)
    return re.sub(r"^\| Learner \|.*\n(\|.*\n)+", lambda _: table, text, flags=re.MULTILINE)


def public_names(text: str) -> str:
    imports, _, rest = text.partition("\n\n")
    lines = imports.splitlines()
    for own in LEARNERS.values():
        for module, name in ("entry", own.name), ("fit", own.class_name):
            line = f"from .models.{own.folder}.{module} import {name} as {name}"
            lines += [line] * (line not in lines)
    return "\n".join(sorted(lines, key=lambda line: line.split()[1])) + f"\n\n{rest}"


WRITTEN = {"docs/reference.md": reference, "rtree/__init__.pyi": public_names}

if __name__ == "__main__":
    for name, write in WRITTEN.items():
        path = ROOT / name
        path.write_text(write(path.read_text("utf-8")), "utf-8")

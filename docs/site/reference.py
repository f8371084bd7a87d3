"""A page for each public name, and for each class of result that a public function returns."""

import inspect
import re
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, get_args

import rtree
import rtree.sklearn

# A table's title, or a later row's names: the cells that hold nothing else.
TITLE = re.compile(r"^\| \[?([^|\]`]+).*\n\|---.*\n((?:\|.*\n)+)", re.MULTILINE)
NAMES = re.compile(r"(?<=\| )(?:`\w+`(?:, | or )?)+(?= \|)")


class Entry(NamedTuple):
    name: str
    module: str
    value: Any

    @property
    def path(self) -> str:
        return f"{self.module}.{self.name}"

    @property
    def page(self) -> str:
        # Some file systems take `roc` and `Roc`, or `anova` and `Anova`, for one name.
        if inspect.isclass(self.value):
            return f"reference/classes/{self.name}"
        has_twin = self.name != self.name.lower() and self.name.lower() in rtree.__all__
        return f"reference/functions/{self.name}{'-capitalised' * has_twin}"


@cache
def entries() -> dict[str, Entry]:
    public = {
        name: Entry(name, module.__name__, getattr(module, name))
        for module in (rtree, rtree.sklearn)
        for name in module.__all__
    }
    results = {
        kind.__name__: Entry(kind.__name__, kind.__module__, kind)
        for entry in public.values()
        if inspect.isfunction(entry.value)
        for kind in returned_classes(entry.value)
    }
    return results | public


def returned_classes(function: Any) -> list[type]:
    returned = inspect.signature(function).return_annotation
    kinds = [kind for kind in (returned, *get_args(returned)) if inspect.isclass(kind)]
    return [kind for kind in kinds if kind.__module__.startswith("rtree.")]


def groups(overview: str) -> dict[str, list[Entry]]:
    """Group the entries as the tables of reference.md do. It need not list classes of results."""
    left = dict(entries())
    found: dict[str, list[Entry]] = {}
    for title, rows in TITLE.findall(overview):
        for name in re.findall(r"\w+", " ".join(NAMES.findall(rows))):
            if name in left and inspect.isfunction(left[name].value):
                found.setdefault(title.strip(), []).append(left.pop(name))
    ordered = sorted(left.values(), key=lambda entry: (kind_of(entry), entry.name))
    return found | {title: list(group) for (_, title), group in groupby(ordered, kind_of)}


def kind_of(entry: Entry) -> tuple[int, str]:
    if not inspect.isclass(entry.value):
        return 0, "Other functions"
    if issubclass(entry.value, rtree.Fit):
        return 1, "Fits"
    if entry.module == "rtree.sklearn":
        return 3, "scikit-learn estimators"
    return (4, "Errors") if issubclass(entry.value, Exception) else (2, "Results")


def write_pages(source: Path) -> None:
    def write(page: str, title: str, body: str) -> None:
        path = source / f"{page}.rst"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{title}\n{'=' * len(title)}\n\n{body}\n", "utf-8")

    if len({entry.page.casefold() for entry in entries().values()}) < len(entries()):
        raise ValueError("Two public functions, or two classes, differ only in their case.")
    for entry in entries().values():
        directive = {"Other functions": "autofunction", "Errors": "autoexception"}.get(
            kind_of(entry)[1], "autoclass"
        )
        write(entry.page, entry.name, f".. {directive}:: {entry.path}")

    overview = source / "docs" / "reference.md"
    text, pages = overview.read_text("utf-8"), []
    for title, group in groups(text).items():
        pages.append("reference/" + re.sub(r"\W+", "-", title.lower()))
        rows = "".join(
            f"   * - :py:obj:`~{entry.path}`\n     - {first_line(entry.value)}\n" for entry in group
        )
        toctree = "".join(f"   /{entry.page}\n" for entry in group)
        write(
            pages[-1], title, f".. list-table::\n\n{rows}\n.. toctree::\n   :hidden:\n\n{toctree}"
        )
    listed = "".join(f"/{page}\n" for page in pages)
    overview.write_text(f"{text}\n```{{toctree}}\n:hidden:\n\n{listed}```\n", "utf-8")


def first_line(value: Any) -> str:
    return (inspect.getdoc(value) or "").partition("\n")[0]

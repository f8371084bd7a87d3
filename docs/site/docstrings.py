"""A Sphinx extension that lays out the docstrings, and warns of what they lack.

A class is public only in what its docstring, or a base's, lists under `Attributes` and `Methods`.
"""

import inspect
import re
from typing import Any, Literal, get_args, get_origin

from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

from docs.site.reference import entries, returned_classes

SECTION = re.compile(r"^(Attributes|Methods|Args):\n((?: {4}.*\n?)+)", re.MULTILINE)
ITEM = re.compile(r"^ {4}(\w[\w,\s]*):(.*(?:\n {8}.*)*)", re.MULTILINE)
WELL_KNOWN = {
    **{name: name for name in ("float", "int", "str")},
    **{name: f"pandas.{name}" for name in ("DataFrame", "Series")},
    **{"Axes": "matplotlib.axes.Axes", "ndarray": "numpy.ndarray", "Printout": "str"},
}

warn = getLogger(__name__).warning


class Spelled(str):
    __repr__ = str.__str__


def is_made_by_users(kind: type) -> bool:
    return kind.__module__.startswith("rtree.sklearn")


def spell_signature(app: Sphinx, what: str, name: str, value: Any, *_: Any) -> Any:
    """Leave out annotations, which are mostly `Any`, and give a default function by its name."""
    if what == "exception":
        return None
    if inspect.isclass(value) and not is_made_by_users(value):
        return "", None
    parameters = [
        each.replace(
            annotation=each.empty,
            default=Spelled(each.default.__name__)
            if inspect.isroutine(each.default)
            else each.default,
        )
        for each in arguments(value)
    ]
    return str(inspect.Signature(parameters)), None


def arguments(function: Any) -> list[inspect.Parameter]:
    return [each for each in inspect.signature(function).parameters.values() if each.name != "self"]


def section(docstring: str, title: str) -> dict[str, str]:
    body = dict(SECTION.findall(docstring)).get(title, "")
    if title == "Methods":  # They have docstrings of their own.
        return dict.fromkeys(re.findall(r"\w+", body), "")
    return {" ".join(names.split()): " ".join(text.split()) for names, text in ITEM.findall(body)}


def members(kind: type, title: str) -> dict[str, str]:
    """Return what a class and its bases list under `title`, its own first."""
    found: dict[str, str] = {}
    for base in kind.__mro__:
        if base.__module__.startswith("rtree."):
            for names, text in section(inspect.cleandoc(base.__doc__ or ""), title).items():
                found.setdefault(names, text)
    return found


def before_napoleon(
    app: Sphinx, what: str, name: str, value: Any, options: Any, lines: list[str]
) -> None:
    text = "\n".join(lines)
    for lack in class_lacks(value) if inspect.isclass(value) else function_lacks(value, text, what):
        warn(f"The docstring of {name} lacks {lack}.")
    if inspect.isclass(value):
        text = SECTION.sub(lambda found: found[0] if found[1] == "Args" else "", text)
    lines[:] = text.splitlines()


def function_lacks(function: Any, text: str, what: str) -> list[str]:
    if not text.strip():
        return ["any text"]
    described = " ".join([*section(text, "Args"), *re.findall(r"`+([^`]+)`+", text)])
    known = set(re.findall(r"\w+", described))
    # "The other arguments are those of `rpart_plot`."
    for other in re.findall(r"arguments\s[^.]*?(?:those\s+of|as\s+for)\s+`(\w+)`", text):
        known |= {each.name for each in arguments(entries()[other].value)}
    named = [each.name for each in arguments(function) if each.name not in known]
    # A page of the manual has the table of a tree plot's styling.
    lacks = [] if "styling" in known else [f"the argument {name}" for name in named]
    returned = inspect.signature(function).return_annotation
    if returned is not None and not return_type(function) and not re.search("[Rr]eturn", text):
        lacks.append("what it returns")
    if what == "function" and ">>>" not in text:
        lacks.append("an example")
    return lacks


def class_lacks(kind: type) -> list[str]:
    if not kind.__doc__ or kind.__doc__.startswith(f"{kind.__name__}("):  # a dataclass's default
        return ["any text"]
    present = {
        *dir(kind),
        *(name for base in kind.__mro__ for name in inspect.get_annotations(base)),
    }
    listed = re.findall(r"\w+", " ".join(members(kind, "Attributes") | members(kind, "Methods")))
    # An estimator gets the names that end in an underscore when it is fitted.
    absent = [name for name in listed if name not in present and not name.endswith("_")]
    return [f"the {name} that it lists" for name in absent]


def after_napoleon(
    app: Sphinx, what: str, name: str, value: Any, options: Any, lines: list[str]
) -> None:
    start = next((at for at, line in enumerate(lines) if line.startswith(">>>")), len(lines))
    prose, example = "\n".join(lines[:start]).rstrip().splitlines(), lines[start:]
    is_class = inspect.isclass(value)
    lines[:] = [*prose, *([] if is_class else type_fields(value, prose)), ""]
    if example:
        if not is_class and "ax" in inspect.signature(value).parameters:
            example = [".. plot::", "", *(f"   {line}" for line in example)]
        lines += [".. rubric:: Example", "", *example, ""]
    if is_class:
        lines += member_lines(value)
    elif value.__module__ == "rtree.models.generics":
        lines += method_links(value.__name__)


def type_fields(function: Any, prose: list[str]) -> list[str]:
    """Return fields for an argument's choices, and for the class of the result."""
    fields = []
    for each in arguments(function):
        kinds = (each.annotation, *get_args(each.annotation))
        choices = [own for kind in kinds if get_origin(kind) is Literal for own in get_args(kind)]
        if choices and any(line.startswith(f":param {each.name}:") for line in prose):
            fields.append(f":type {each.name}: " + ", ".join(f"``{own!r}``" for own in choices))
    if returned := return_type(function):
        fields.append(f":rtype: {returned}")
    has_fields = any(line.startswith(":") for line in prose)
    return fields if has_fields else ["", *fields]


def return_type(function: Any) -> str:
    """Link to the class of the result or, if it is a well-known one, name it."""
    known = [entries().get(kind.__name__) for kind in returned_classes(function)]
    if any(known):
        return " or ".join(f":py:class:`~{entry.path}`" for entry in known if entry)
    returned = inspect.signature(function).return_annotation
    name = returned if isinstance(returned, str) else getattr(returned, "__name__", "")
    name = name.removeprefix("pd.")
    return f"``{WELL_KNOWN[name]}``" if name in WELL_KNOWN else ""


def method_links(name: str) -> list[str]:
    """List the methods that a generic function, such as `predict`, calls."""
    links = [
        f":py:meth:`{entry.name} <{entry.path}.{name}>`"
        for entry in sorted(entries().values())
        if inspect.isclass(entry.value)
        and not is_made_by_users(entry.value)
        and name in members(entry.value, "Methods")
    ]
    return [".. rubric:: The method of each class", "", ", ".join(links), ""]


def member_lines(kind: type) -> list[str]:
    lines = []
    if attributes := members(kind, "Attributes"):
        lines += [".. rubric:: Attributes", "", ".. list-table::", "   :class: attributes", ""]
        for names, text in attributes.items():
            lines += ["   * - " + re.sub(r"\w+", r"``\g<0>``", names), f"     - {text}"]
    if methods := members(kind, "Methods"):
        lines += ["", ".. rubric:: Methods", ""]
        for name in sorted(methods, key=lambda name: name not in ("fit", "predict")):
            lines += [f".. automethod:: {name}", ""]
    return [*lines, ""]


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-signature", spell_signature)
    app.connect("autodoc-process-docstring", before_napoleon, priority=400)
    app.connect("autodoc-process-docstring", after_napoleon, priority=600)

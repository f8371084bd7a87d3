"""A Sphinx extension that links public names in code font, and pages that docstrings name."""

import inspect
import re
from functools import cache

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx

from docs.site.docstrings import arguments, members
from docs.site.reference import entries


@cache
def ambiguous_names() -> set[str]:
    """Return the names of arguments and members. `data` seldom means `rt.data`."""
    names = set()
    for entry in entries().values():
        if inspect.isclass(entry.value):
            listed = members(entry.value, "Attributes") | members(entry.value, "Methods")
            names |= set(re.findall(r"\w+", " ".join(listed)))
        else:
            names |= {each.name for each in arguments(entry.value)}
    return names


def link_names(app: Sphinx, doctree: nodes.document) -> None:
    page = app.env.docname
    for literal in list(doctree.findall(nodes.literal)):
        if isinstance(literal.parent, nodes.reference | nodes.title | pending_xref):
            continue
        if found := re.fullmatch(r"(docs/[\w-]+)\.md", literal.astext()):
            link = pending_xref(refdomain="std", reftype="doc", reftarget=f"/{found[1]}")
        elif found := re.fullmatch(r"([A-Z]\w+)\.(\w+)", literal.astext()):
            entry = entries().get(found[1])
            if not entry or found[2] not in members(entry.value, "Methods"):
                continue
            link = pending_xref(refdomain="py", reftype="obj", reftarget=f"{entry.path}.{found[2]}")
        elif found := re.fullmatch(r"(rt\.|rtree\.)?(\w+)(\(.*\))?", literal.astext()):
            prefix, name, call = found.groups()
            is_sure = prefix or call or page == "docs/reference" or name not in ambiguous_names()
            if not is_sure or name not in entries() or entries()[name].page == page:
                continue
            link = pending_xref(refdomain="py", reftype="obj", reftarget=entries()[name].path)
        else:
            continue
        link.attributes.update(refdoc=page, refexplicit=False, refwarn=True)
        literal.replace_self(link)
        link += literal


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", link_names)

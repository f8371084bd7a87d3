"""The Markdown pages and the vignettes. The README is the home page, and its tables the sidebar."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

import jupytext
from nbformat import NotebookNode

ROOT = Path(__file__).parents[2]
LINK = re.compile(r'(?:\]\(|src=")([^)"#:]+)[)"#]')
HEADING_OR_PAGE = re.compile(r"^#+ (.+)|^\| \[(.+?)\]\(([^)#]+)\) \|", re.MULTILINE)


def copy_pages(source: Path) -> None:
    """Copy the pages and the files that they link to, each to its place in the repository."""
    pages = {ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("vignettes/*.py")}
    waiting, copied = list(pages), set()
    while waiting:
        path = waiting.pop()
        if path in copied or not path.is_file():  # Sphinx reports the broken link.
            continue
        copied.add(path)
        copy = source / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        if path.suffix == ".md":
            text = path.read_text("utf-8")
            waiting += [(path.parent / link).resolve() for link in LINK.findall(text)]
            if path not in pages:
                copy.write_text(f"---\norphan: true\n---\n{text}", "utf-8")

    readme = (source / "README.md").replace(source / "index.md")
    text = readme.read_text("utf-8")
    readme.write_text(text + "".join(toctree(*group) for group in groups(text).items()), "utf-8")


def groups(readme: str) -> dict[str, list[str]]:
    """Return the pages that head a table's row, by the heading above that table."""
    found: dict[str, list[str]] = {}
    caption = ""
    for heading, title, path in HEADING_OR_PAGE.findall(readme):
        if heading:
            caption = heading
        else:
            entry = path if path.endswith(".py") else f"{title} <{path}>"
            found.setdefault(caption, []).append(entry)
    return found


def toctree(caption: str, entries: Iterable[str]) -> str:
    return "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}", "", *entries, "```\n"])


def read_vignette(text: str) -> NotebookNode:
    notebook = jupytext.reads(text, "py:percent")
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "", "language": "python"}
    return notebook

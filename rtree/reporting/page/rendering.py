"""Filling the page's template. Every value is escaped, so the user's text stays text."""

import math
import platform
from functools import lru_cache
from importlib.metadata import version
from typing import Any

import jinja2

from rtree.printing.phrases import readable
from rtree.reporting.page.vocabulary import Vocabulary

PACKAGES = ("rtree-models", "numpy", "pandas", "numba", "statsmodels", "matplotlib")
NOT_KNOWN = "–"
# How a difference is worded, by the p-value that it stays under.
EVIDENCE = {0.001: "clearly", 0.01: "very likely", 0.05: "probably"}


def render_page(unit: Vocabulary, **content: Any) -> str:
    versions = {"Python": platform.python_version()} | {name: version(name) for name in PACKAGES}
    return _template(unit).render(versions=versions, unit=unit, **content).lstrip()


@lru_cache(maxsize=4)  # Compiling it takes longer than filling it.
def _template(unit: Vocabulary) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rtree.reporting.page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "whole": _whole,
        "percent": _percent,
        "fixed": _fixed,
        "share": lambda share: f"{100 * share:.4g}%",
        "money": lambda amount: NOT_KNOWN if math.isnan(amount) else unit.money(amount),
        "rough": lambda amount: float(f"{amount:.3g}"),
        "counted": lambda count: f"{_whole(count)} {unit.one if round(count) == 1 else unit.many}",
        "readable": readable,
        "verdict": verdict,
        "p_value": _p_value,
        "cutoff": _cutoff,
    }
    return environment.get_template("report.html")


def verdict(difference: float, p: float) -> str:
    """Word a difference no more strongly than its p-value allows."""
    adverb = next((word for limit, word in EVIDENCE.items() if p < limit), None)
    return f"{adverb} {'less' if difference < 0 else 'more'}" if adverb else "within chance of it"


def _whole(number: float) -> str:
    return f"{round(number):,}".replace("-", "−")


def _percent(share: float, decimals: int = 0) -> str:
    """Show more decimals where fewer would round a share to nothing, or to everything."""
    if math.isnan(share):
        return NOT_KNOWN
    share = round(share, 9)
    while 0 < share < 1 and round(100 * share, decimals) in (0, 100) and decimals < 4:
        decimals += 1
    return f"{share:.{decimals}%}"


def _fixed(number: float, decimals: int = 3) -> str:
    return NOT_KNOWN if math.isnan(number) else f"{number:z.{decimals}f}".replace("-", "−")


def _p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else _fixed(p)


def _cutoff(probability: float) -> str:
    if math.isinf(probability):
        return "flag none" if probability > 0 else "flag all"
    return f"{100 * probability:.3g}%"

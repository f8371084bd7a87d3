"""Filling the page's template. Every value is escaped, so the user's text stays text."""

import math
import platform
from importlib.metadata import version
from typing import Any

import jinja2

PACKAGES = ("rtree-models", "numpy", "pandas", "numba", "statsmodels", "matplotlib")
NOT_KNOWN = "–"


def render_page(**content: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rtree.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "whole": _whole,
        "percent": _percent,
        "fixed": _fixed,
        "amount": _amount,
        "p_value": _p_value,
        "cutoff": _cutoff,
    }
    versions = {"Python": platform.python_version()} | {name: version(name) for name in PACKAGES}
    return environment.get_template("report.html").render(versions=versions, **content)


def _whole(number: float) -> str:
    return f"{round(number):,}".replace("-", "−")


def _percent(share: float, decimals: int = 0) -> str:
    """Show more decimals where fewer would round a share to nothing, or to everything."""
    if math.isnan(share):
        return NOT_KNOWN
    while 0 < share < 1 and round(100 * share, decimals) in (0, 100) and decimals < 4:
        decimals += 1
    return f"{share:.{decimals}%}"


def _fixed(number: float, decimals: int = 3) -> str:
    return NOT_KNOWN if math.isnan(number) else f"{number:z.{decimals}f}".replace("-", "−")


def _amount(money: float) -> str:
    return _whole(money) if abs(money) >= 1000 else f"{money:z.4g}".replace("-", "−")


def _p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else _fixed(p)


def _cutoff(probability: float) -> str:
    if math.isinf(probability):
        return "flag no row" if probability > 0 else "flag every row"
    return f"{100 * probability:.3g}%"

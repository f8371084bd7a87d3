"""The styling arguments of tree plots, under rpart.plot's names: their defaults and checks."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, TypedDict, cast

from rtree.base.arguments import check_count, check_flag, check_number
from rtree.base.errors import ArgumentError
from rtree.plots.r_colours import r_colours

# One colour, or one for each row of the fit's `frame`.
Colours = str | int | Sequence[Any]
# Beside rpart.plot's types 0 to 5: rtree's own, and that of R's plot() with text().
Type = int | Literal["own", "text"]


class Styling(TypedDict, total=False):
    """What `rpart_plot`, `prp` and `fancyRpartPlot` all take."""

    under: bool
    fallen_leaves: bool
    digits: int
    varlen: int
    faclen: int
    roundint: bool
    cex: float | None
    tweak: float
    clip_facs: bool
    clip_right_labs: bool
    clip_left_labs: bool | None
    box_palette: Colours
    pal_thresh: float | None
    nn: bool
    yesno: int
    yes_text: str
    no_text: str
    left: bool
    xflip: bool
    uniform: bool
    compress: bool
    Margin: float
    gap: float | None
    space: float
    round: float
    leaf_round: float | None
    branch: float | None
    branch_type: int
    branch_lty: int | str
    branch_lwd: float
    col: Colours | None
    box_col: Colours | None
    border_col: Colours | None
    shadow_col: Colours | None
    branch_col: Colours
    split_col: Colours
    split_box_col: Colours | None
    split_border_col: Colours | None
    under_col: Colours
    nn_col: Colours
    split_cex: float
    under_cex: float
    nn_cex: float
    cex_main: float
    font: int
    split_font: int
    prefix: str
    suffix: str
    split_prefix: str
    split_suffix: str
    xsep: str | None
    facsep: str
    eq: str
    lt: str
    ge: str
    legend: bool


class Style(Styling, total=False):
    """A whole style. In a checked one, each colour argument is None or a list of hex codes."""

    type: Type
    extra: int | str
    # These three are for text().
    splits: bool
    all: bool
    fancy: bool


RPART_PLOT = Style(
    type=2, extra="auto", under=False, fallen_leaves=True, digits=2, varlen=0, faclen=0,
    roundint=True, cex=None, tweak=1, clip_facs=False, clip_right_labs=True, clip_left_labs=None,
    box_palette="auto", pal_thresh=None, nn=False, yesno=1, yes_text="yes", no_text="no",
    left=True, xflip=False, uniform=True, compress=True, Margin=0, gap=None, space=1, round=1,
    leaf_round=None, branch=None, branch_type=0, branch_lty=1, branch_lwd=1,
    col=None, box_col=None, border_col=None, shadow_col=None, branch_col="#222222",
    split_col="#222222", split_box_col=None, split_border_col=None, under_col="#222222",
    nn_col="#222222", split_cex=1, under_cex=0.8, nn_cex=0.75, cex_main=1, font=1, split_font=2,
    prefix="", suffix="", split_prefix="", split_suffix="", xsep=None, facsep=",", eq=" = ",
    lt=" < ", ge=" >= ", legend=True, splits=True, all=False, fancy=False,
)  # fmt: skip
PRP = RPART_PLOT | Style(type=0, extra=0, fallen_leaves=False, varlen=-8, faclen=3, box_palette=0)
FANCY = RPART_PLOT | Style(nn=True, branch_lty=3, shadow_col="grey", roundint=False)
OWN = RPART_PLOT | Style(
    type="own", roundint=False, branch=1, branch_type=5, branch_col="#8c8c8c", facsep=", ",
    lt=" < ", ge=" ≥ ",
)  # fmt: skip
TEXT = RPART_PLOT | Style(
    type="text", digits=4, fallen_leaves=False, uniform=False, compress=False, branch=1,
    roundint=False, box_palette=0, yesno=0, split_font=1, clip_right_labs=False, eq="=", lt="< ",
    ge=">=",
)  # fmt: skip

# R's line types, in the order of their numbers, as lengths of dashes and spaces.
DASHES: dict[str, tuple[int, ...]] = {
    "blank": (0, 1),
    "solid": (),
    "dashed": (4, 4),
    "dotted": (1, 3),
    "dotdash": (1, 3, 4, 3),
    "longdash": (7, 3),
    "twodash": (2, 2, 6, 2),
}
MOST_DIGITS = 22


def checked_style(defaults: Style, given: Mapping[str, Any]) -> Style:
    """Return `defaults` with the `given` arguments, all checked. None stands for the default."""
    style: dict[str, Any] = dict(defaults)
    for name, value in given.items():
        if value is not None:
            style[name] = _check_of(name)(name, value)
    for name, value in style.items():
        if name.split("_")[-1] == "col" and value is not None:
            colours = r_colours(name, value)
            # R's 0 is the background: a box of that colour is white, and anything else unseen.
            is_unseen = colours == ["none"] and name.startswith(("shadow", "split_b"))
            style[name] = None if is_unseen else colours
    if style["branch"] is None:
        style["branch"] = 1 if style["fallen_leaves"] else 0.2
    if style["clip_left_labs"] is None:
        style["clip_left_labs"] = style["type"] == 5
    return cast(Style, style)


def _check_of(name: str) -> Callable[[str, Any], Any]:
    if name in _CHECKS:
        return _CHECKS[name]
    if name.endswith("col"):
        return lambda _, value: value
    if "cex" in name:
        return _CHECKS["tweak"]
    return _check_text if isinstance(dict(RPART_PLOT)[name], str) else check_flag


def _check_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise ArgumentError(f"{name} must be text, not {value!r}.")
    return value


def _check_extra(name: str, value: object) -> int | str:
    if isinstance(value, str) and value.casefold() == "auto":
        return "auto"
    if isinstance(value, str) or _whole(0, 111)(name, value) % 100 > 11:
        raise ArgumentError(
            f'extra must be "auto", 0 to 11, or 100 to 111 to add the share of rows, not {value!r}.'
        )
    return _whole(0, 111)(name, value)


def _check_line_type(name: str, value: object) -> int:
    if isinstance(value, str) and value not in DASHES:
        raise ArgumentError(f"{name} must be 0 to 6 or one of {', '.join(DASHES)}, not {value!r}.")
    return list(DASHES).index(value) if isinstance(value, str) else _whole(0, 6)(name, value)


def _check_branch_type(name: str, value: object) -> int:
    if (number := check_count(name, value)) not in (0, 5):
        raise ArgumentError(f"{name} must be 0, or 5 for widths that show the rows, not {value}.")
    return number


def _whole(low: int, high: int) -> Callable[[str, Any], int]:
    """Check a whole number. As in R, True counts as 1."""
    return lambda name, value: check_count(
        name, int(value) if isinstance(value, bool) else value, low, high
    )


_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "type": _whole(0, 5),
    "extra": _check_extra,
    "digits": _whole(-MOST_DIGITS, MOST_DIGITS),
    "varlen": _whole(-1000, 1000),
    "faclen": _whole(-1000, 1000),
    "yesno": _whole(0, 2),
    "font": _whole(1, 4),
    "split_font": _whole(1, 4),
    "tweak": partial(check_number, low=0.1, high=10),
    "branch": partial(check_number, low=0, high=1),
    "Margin": partial(check_number, low=-0.5, high=2),
    "pal_thresh": check_number,
    "branch_type": _check_branch_type,
    "branch_lty": _check_line_type,
    "xsep": _check_text,
    "box_palette": lambda _, value: value,  # Its meaning depends on the tree.
    **dict.fromkeys(
        ("gap", "space", "round", "leaf_round", "branch_lwd"), partial(check_number, low=0, high=50)
    ),
}

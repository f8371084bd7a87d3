"""partykit's panel functions, which choose what a plot shows at a tree's nodes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rtree.base.arguments import check_choice, check_flag, checked
from rtree.base.errors import ArgumentError


class Panel(NamedTuple):
    """How the plot of a `ctree` draws a node. Pass it as `inner_panel` or `terminal_panel`."""

    name: str
    id: bool = True
    pval: bool = True


@checked
def node_inner(obj: Any = None, id: bool = True, pval: bool = True) -> Panel:
    """Return an `inner_panel` for the plot of the ctree `obj`, with or without `id` and `pval`.

    >>> import rtree as rt
    >>> fit = rt.ctree("Species ~ .", data=rt.data("iris"))
    >>> ax = rt.plot(fit, inner_panel=rt.node_inner(fit, pval=False))
    """
    return Panel("node_inner", check_flag("id", id), check_flag("pval", pval))


@checked
def node_terminal(obj: Any = None, id: bool = True) -> Panel:
    """Return a `terminal_panel` that draws nothing below the leaves of `obj`, not even an `id`.

    >>> import rtree as rt
    >>> ax = rt.plot(rt.ctree("Species ~ .", rt.data("iris")), terminal_panel=rt.node_terminal())
    """
    return Panel("node_terminal", check_flag("id", id))


@checked
def node_barplot(obj: Any = None, id: bool = True) -> Panel:
    """Return the `terminal_panel` of class shares for the ctree `obj`, with or without an `id`.

    >>> import rtree as rt
    >>> ax = rt.plot(rt.ctree("Species ~ .", rt.data("iris")), terminal_panel=rt.node_barplot())
    """
    return Panel("node_barplot", check_flag("id", id))


@checked
def node_boxplot(obj: Any = None, id: bool = True) -> Panel:
    """Return the `terminal_panel` of box plots for the ctree `obj`, with or without an `id`.

    >>> import rtree as rt
    >>> fit = rt.ctree("Petal.Width ~ Species", rt.data("iris"))
    >>> ax = rt.plot(fit, terminal_panel=rt.node_boxplot(fit, id=False))
    """
    return Panel("node_boxplot", check_flag("id", id))


@checked
def node_surv(obj: Any = None, id: bool = True) -> Panel:
    """Return the `terminal_panel` of survival curves for the ctree `obj`, with or without an `id`.

    >>> import rtree as rt
    >>> fit = rt.ctree("Surv(Petal.Width, Sepal.Width > 3) ~ Species", rt.data("iris"))
    >>> ax = rt.plot(fit, terminal_panel=rt.node_surv())
    """
    return Panel("node_surv", check_flag("id", id))


def read_panel(argument: str, given: Any, options: Any, choices: tuple[Any, ...]) -> Panel:
    """Return the panel that `given` is or makes with `options`. The first choice is the default."""
    if options is not None and not isinstance(options, Mapping):
        raise ArgumentError(f'The options of {argument} must be a dict, as in {{"id": False}}.')
    given = choices[0] if given is None else given
    panel = given(None, **options or {}) if callable(given) else given
    name = panel.name if isinstance(panel, Panel) else repr(panel)
    check_choice(argument, name, [own.__name__ for own in choices])
    return panel

"""What is drawn at each node, for each type of plot."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_rgba

from rtree.base.arrays import Ints
from rtree.plots import canvas
from rtree.plots.sketch import Label, Typesetter
from rtree.plots.tree_labels import LEVELS_WIDTH, Boxes
from rtree.plots.tree_layout import NodeParts
from rtree.plots.tree_parts import PADDING, Box, HStack, Part, Space, VStack
from rtree.plots.tree_splits import SplitText, word_splits
from rtree.plots.tree_style import Style
from rtree.plots.tree_view import TreeView
from rtree.plots.wrapping import wrap_characters

ROUNDING = 7.0
# Below this size, about two points, text can neither be read nor kept within its box.
SMALLEST_TEXT = 0.22
# How far a branch runs sideways, at least, from the box or label that it leaves.
SHOULDER = 7.0
WIDEST_LABEL_ON_A_BAR = 110.0
# Black is hard to read on a fill darker than this.
LEAST_BRIGHTNESS = 0.42


class Additions(NamedTuple):
    """What a learner adds to its picture. Each function takes a node of the whole tree."""

    split_note: Callable[[int], str] | None = None  # a further line at a split
    leaf: Callable[[int], Part] | None = None  # drawn below a leaf's box
    caption: str = ""  # below the whole picture


def parts_of_nodes(
    view: TreeView, style: Style, boxes: Boxes, folded_leaves: Ints, kept: Ints, added: Additions
) -> list[NodeParts]:
    """Return the parts of each node. `kept` has their places in the whole tree.

    A leaf whose `folded_leaves` is more than 1 stands for a subtree that is not drawn.
    """
    tree, maker = view.tree, _PartMaker(view, style, boxes, folded_leaves)
    wordings = word_splits(view, style)
    nodes = []
    for node in range(tree.n_nodes):
        if node not in wordings:
            leaf = maker.leaf(node)
            if added.leaf:
                leaf = leaf._replace(below=VStack(leaf.below, added.leaf(int(kept[node]))))
            nodes.append(leaf)
            continue
        wording = wordings[node]
        if added.split_note:
            wording = wording._replace(split=[*wording.split, added.split_note(int(kept[node]))])
        nodes.append(maker.split(node, wording))
    for node, wording in wordings.items():
        for child, lines in zip(tree.children(node), wording.branches, strict=True):
            nodes[child] = nodes[child]._replace(branch=maker.branch_label(node, lines))
    if style["type"] == "own":
        leaves = {at: n.box for at, n in enumerate(nodes) if at not in wordings}
        height = max(box.height for box in leaves.values())
        for at, box in leaves.items():
            assert isinstance(box, Box)
            nodes[at] = nodes[at]._replace(box=box._replace(height=height))
    return nodes


def text_size(style: Style) -> float:
    return max((style["cex"] or 1) * style["tweak"], SMALLEST_TEXT)


def colour_of(style: Style, name: str, frame_row: int) -> str | None:
    """Return a node's entry in a colour argument, which is repeated as often as needed."""
    colours = style.get(name)
    return colours[frame_row % len(colours)] if isinstance(colours, list) else None


class _PartMaker:
    def __init__(self, view: TreeView, style: Style, boxes: Boxes, folded_leaves: Ints) -> None:
        self.view, self.style, self.boxes, self.folded_leaves = view, style, boxes, folded_leaves
        self.size = text_size(style)
        self.typesetter = Typesetter(self.size)
        self.is_leaf = view.tree.is_leaf
        self.is_bare = style["type"] == "text" and not style["fancy"]

    def leaf(self, node: int) -> NodeParts:
        count = self.folded_leaves[node]
        note = self.typesetter.label([f"{count} leaves"] * int(count > 1), colour=canvas.MUTED)
        return NodeParts(box=self.node_box(node)[0], below=note)

    def split(self, node: int, wording: SplitText) -> NodeParts:
        kind = 4 if self.style["fancy"] else self.style["type"]
        label = self.split_label(node, wording.split, is_framed=kind == 5)
        has_answers = wording.is_question and self.style["yesno"] > (node > 0)
        if has_answers:
            label = self.with_answers(node, label)
        # Branches leave a label by its sides, unless that would spread the tree too far.
        is_short = label.width < WIDEST_LABEL_ON_A_BAR and self.style["branch"] == 1
        spread = label.width + 2 * SHOULDER if has_answers or is_short or kind == 5 else 0
        if kind in (0, 3, 5):
            number = self.number(node)
            bar = number.height + label.height / 2
            return NodeParts(box=VStack(number, label), bar=bar, spread=spread)
        if kind == "text":
            words = VStack(Space(0, 2), self.node_box(node)[0]) if self.style["all"] else Space()
            return NodeParts(above=label, box=words, spread=words.width + SHOULDER)
        box, middle = self.node_box(node)
        if kind == "own":
            return NodeParts(box=box, below=label, bar=None)
        if kind == 2:
            return NodeParts(
                box=box, below=label, bar=box.height + 2 + label.height / 2, spread=spread
            )
        # Sloping branches must pass by any text under the box.
        is_in_the_way = self.style["under"] and self.style["branch"] != 1
        spread = box.width * (3 if is_in_the_way else 1) + 2 * SHOULDER
        return NodeParts(above=label, box=box, bar=middle, spread=spread)

    def node_box(self, node: int) -> tuple[Part, float]:
        """Return a node's box, with its number and any text under it, and the box's middle."""
        style, label = self.style, self.typesetter.label
        heading, details = self.boxes.headings[node], self.boxes.details[node]
        lines = (
            wrap_characters(heading, LEVELS_WIDTH) if heading in self.view.classes else [heading]
        )
        dashes = "--" if self.folded_leaves[node] > 1 else "-"
        if style["type"] == "own":
            edge, width = (canvas.INK, 0.8) if self.is_leaf[node] else ("#9a9a9a", 0.5)
            words = VStack(label(lines, bold=True), label(details))
            fill = self.boxes.fills[node]
            own = Box.around(
                words, facecolor=fill, edgecolor=edge, linewidth=width, linestyle=dashes
            )
            return own, own.height / 2
        text = "\n".join([*lines, *details])
        lines_inside = len(lines) + style["prefix"].count("\n") if style["under"] else None
        every = f"{style['prefix']}{text}{style['suffix']}".split("\n")
        inside = every[:lines_inside]
        fill = self.colour("box_col", node) or self.boxes.fills[node]
        fill = "white" if fill == "none" else fill
        ink = self.colour("col", node)
        words_inside = self.in_font(inside, style["font"], ink or _ink_on(fill))
        if self.is_bare:
            return words_inside, 0
        edge = self.colour("border_col", node) or ink or canvas.INK
        across, down = (self.size * style["space"] * side for side in (4, 2.5))
        box = Box.around(
            words_inside,
            across,
            down,
            facecolor=fill,
            edgecolor=edge,
            linewidth=0.7,
            linestyle=dashes,
        )._replace(rounding=self.rounding(node), shadow=self.colour("shadow_col", node))
        under = self.in_font(
            every[len(inside) :], style["font"], self.colour("under_col", node), style["under_cex"]
        )
        number = self.number(node)
        space = Space(0, PADDING if box.shadow else 1.5 * bool(under.text))
        return VStack(number, box, space, under), number.height + box.height / 2

    def rounding(self, node: int) -> float:
        style = self.style
        if style["fancy"]:
            return 0 if self.is_leaf[node] else np.inf
        of_leaf = style["leaf_round"] if self.is_leaf[node] else None
        return ROUNDING * self.size * (style["round"] if of_leaf is None else of_leaf)

    def split_label(self, node: int, lines: list[str], is_framed: bool = False) -> Part:
        style = self.style
        fill, edge = self.colour("split_box_col", node), self.colour("split_border_col", node)
        font = 1 if is_framed else style["split_font"]
        label = self.in_font(lines, font, self.colour("split_col", node), style["split_cex"])
        if not lines or not (fill or edge or is_framed):
            return label
        edge = edge or (canvas.INK if is_framed else "none")
        box = Box.around(label, down=2, facecolor=fill or "white", edgecolor=edge, linewidth=0.7)
        return box._replace(rounding=0)

    def branch_label(self, parent: int, lines: list[str]) -> Part:
        if self.style["type"] == "own":
            return self.typesetter.label(lines)
        return self.split_label(parent, lines)

    def with_answers(self, node: int, question: Part) -> Part:
        tags = [self.tag(node, self.style["yes_text"]), self.tag(node, self.style["no_text"])]
        width = max(tag.width for tag in tags)
        first, second = (tag._replace(width=width) for tag in tags)
        if self.style["left"] == self.style["xflip"]:
            first, second = second, first
        return HStack(first, Space(2), question, Space(2), second)

    def number(self, node: int) -> Part:
        return self.tag(node, str(self.view.numbers[node])) if self.style["nn"] else Space()

    def tag(self, node: int, text: str) -> Box:
        colour = self.colour("nn_col", node)
        label = self.in_font(text.split("\n"), 3, colour, self.style["nn_cex"])
        box = Box.around(label, 2, 0.8, facecolor="white", edgecolor=colour, linewidth=0.5)
        return box._replace(rounding=2)

    def in_font(self, lines: list[str], font: int, colour: str | None, size: float = 1) -> Label:
        """Set lines in R's `font`: 1 is plain, 2 bold, 3 italic and 4 both."""
        return self.typesetter.label(lines, font in (2, 4), colour or canvas.INK, size, font > 2)

    def colour(self, name: str, node: int) -> str | None:
        return colour_of(self.style, name, self.view.frame_rows[node])


def _ink_on(fill: str) -> str:
    red, green, blue, opacity = to_rgba(fill)
    brightness = 1 - opacity * (1 - (0.3 * red + 0.59 * green + 0.11 * blue))
    return canvas.INK if brightness >= LEAST_BRIGHTNESS else "white"

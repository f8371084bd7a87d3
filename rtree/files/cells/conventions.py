"""A file's decimal mark and its order of dates, which are settled in the same way."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from rtree.files.cells.column import Column
from rtree.files.cells.options import CsvOptions

# The option that names the convention for each kind of column.
CONVENTIONS = {"numeric": "dec", "date": "dayfirst"}


class Conventions:
    """What a file's columns show, beside the `trained` format of a model's training file.

    `found` has "dec" and "dayfirst" as most columns show them, and keys such as "dec of price"
    for the exceptions.
    """

    def __init__(
        self,
        columns: Mapping[str, Column],
        sep: str,
        options: CsvOptions,
        trained: Mapping[str, Any],
    ) -> None:
        self._sep, self._options, self._trained = sep, options, dict(trained)
        if sep != trained.get("sep") and trained.get("dec") == {";": ".", ",": ","}.get(sep):
            self._trained.pop("dec", None)  # The new separator suggests another locale.
        self.found: dict[str, Any] = {}
        self._shown: dict[str, set[Any]] = {}  # by the columns that were no exception in training
        for kind, option in CONVENTIONS.items():
            shown = {
                f"{option} of {name}": own.shown
                for name, own in columns.items()
                if own.kind == kind
                and own.shown is not None
                and (sep == ";" or not own.could_be_lists())
            }
            self._shown[option] = {own for key, own in shown.items() if own != trained.get(key)}
            commonest = next((own for own, _ in Counter(shown.values()).most_common(1)), None)
            if (usual := self.settle(option, "", commonest)) is not None:
                self.found[option] = usual
            self.found |= {key: own for key, own in shown.items() if own != usual}

    def settle(self, option: str, name: str, own: Any = None) -> Any:
        """Go by the argument, the column's `own`, the other columns and the training file, in turn.

        None means that it is left open.
        """
        usual, others = self._trained.get(option), self._shown[option]
        choices = [getattr(self._options, option), own]
        if others <= {usual}:
            choices += [self._trained.get(f"{option} of {name}"), usual]
            if (option, self._sep) == ("dec", ","):
                choices.append(".")  # Between commas, a decimal comma has to prove itself.
        elif len(others) == 1:
            choices += others
        return next((choice for choice in choices if choice is not None), None)

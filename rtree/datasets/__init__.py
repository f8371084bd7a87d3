"""The bundled data sets. CREDITS.md says whose they are, and export.R writes them."""

import json
from importlib.resources import files
from typing import Literal

import pandas as pd

from rtree.base.arguments import check_choice, checked


@checked
def data(name: Literal["iris", "mlc_churn", "wa_churn", "watermelon"]) -> pd.DataFrame:
    """Return a fresh copy of a bundled data set, with R's values and R's order of levels.

    Args:
        name: ``"iris"``, Edgar Anderson's measurements of 150 flowers (Fisher, 1936);
            ``"mlc_churn"``, 5,000 artificial telephone customers from the MLC++ collection,
            and ``"wa_churn"``, IBM's "Telco" sample of 7,043, both as published in R's modeldata
            package (MIT licence); or ``"watermelon"``, the 17 melons of Zhou Zhihua's
            *Machine Learning* (2016), indexed by the book's numbers.

    >>> import rtree as rt
    >>> churn = rt.data("mlc_churn")
    >>> churn.shape, list(churn["churn"].cat.categories)
    ((5000, 20), ['yes', 'no'])
    """
    folder = files(__name__)
    types = json.loads((folder / "types.json").read_text(encoding="utf-8"))
    check_choice("name", name, types)
    dtypes = {
        column: pd.CategoricalDtype(kind) if isinstance(kind, list) else kind
        for column, kind in types[name].items()
    }
    with (folder / f"{name}.csv.gz").open("rb") as file:
        # Python's own reading of decimals is exact, which that of pandas is not in every version.
        frame = pd.read_csv(file, dtype=object, compression="gzip").astype(dtypes)
    return frame.set_index("id") if "id" in frame else frame

"""The rule for blaming R: a defect explains a case only if imitating it gives R's results."""

from contextlib import ExitStack
from itertools import combinations


def explain(differing, defects):
    """Return a verdict, and the parts that no imitation brings into agreement.

    `differing` fits the case and names the parts that differ from R's. Each of `defects` is a
    context manager that puts a defect of R's into rtree, and that its docstring describes. The
    verdict names the fewest with which nothing differs.
    """
    for count in range(len(defects) + 1):
        for chosen in combinations(defects, count):
            with ExitStack() as stack:
                for defect in chosen:
                    stack.enter_context(defect())
                parts = differing()
            if not parts:
                names = " and ".join(defect.__doc__.splitlines()[0] for defect in chosen)
                return (f"identical once imitated: R {names}" if chosen else "identical"), []
    return "UNEXPLAINED", parts

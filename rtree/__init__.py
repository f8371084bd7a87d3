"""R's rpart and randomForest for Python: the same numbers, several times faster."""

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi. Each loads on first use, so a script that only
# fits a tree never waits for matplotlib or statsmodels.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in __all__:
        globals()[name] = _load(name)
        return globals()[name]
    from rtree.base.unknown_names import describe_unknown

    raise AttributeError(describe_unknown(name, __all__))

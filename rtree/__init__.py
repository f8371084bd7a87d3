"""R's rpart and randomForest for Python: the same numbers, several times faster."""

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi. Each loads on first use, so a script that only
# fits a tree never waits for matplotlib or statsmodels.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

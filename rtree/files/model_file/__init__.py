"""The model file: JSON and arrays, with no pickle and no code run on loading."""

import os

from rtree.base.arguments import check_count, check_flag, checked
from rtree.base.errors import FileError, LimitError, UnknownArgumentError
from rtree.base.integrity import Damaged
from rtree.files.atomic import PathLike
from rtree.files.model_file.container import MAX_BYTES, read_container, write_container
from rtree.files.model_file.documents import from_document, to_document
from rtree.models.fit import Fit
from rtree.models.validation import validate_fit


@checked
def save(fit: Fit, path: PathLike, *, rows: bool = False) -> None:
    """Write any fit to a file that this and every later release of rtree can load.

    By default the file holds nothing about single rows, and no level that the model does not use.
    If writing fails, an earlier file at `path` stays whole.

    Args:
        fit: Any fit.
        path: The file to write, such as "churn.rtree".
        rows: Whether to also keep every level and the results by row, such as a forest's responses,
            out-of-bag votes and proximities. `train` with "knn" or "knnImpute" needs it, and its
            file then holds training predictors.

    >>> import pathlib, tempfile, rtree as rt
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "iris.rtree")
    ...     rt.save(rt.rpart("Species ~ .", data=rt.data("iris")), path)
    ...     rt.load(path).n_leaves
    3
    """
    if isinstance(fit, str | os.PathLike):
        raise UnknownArgumentError("save(fit, path) takes a fitted model first, and then the path.")
    if not isinstance(fit, Fit):
        raise UnknownArgumentError(
            f"A model file cannot hold a {type(fit).__name__}, only the fit of a learner, of "
            "train() or of calibrate(). Use pickle."
        )
    saved = fit.without_training() if check_flag("rows", rows) else fit.without_rows()
    try:
        validate_fit(saved)
        document, blocks = to_document(saved)
    except Damaged as damage:
        raise FileError(f"This fit cannot be saved, as it could not be loaded: {damage}.") from None
    write_container(path, document, blocks)


@checked
def load(path: PathLike, *, max_bytes: int = MAX_BYTES) -> Fit:
    """Read a fit that `save` wrote. Nothing in the file is run, and all of it is checked.

    The fit predicts, prints, plots and prunes as before. Functions that need its training rows take
    them as ``data=``.

    Args:
        path: The model file.
        max_bytes: A model that would take more memory than this, by default 16 GiB, is refused.

    >>> import pathlib, tempfile, rtree as rt
    >>> iris = rt.data("iris")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "iris.rtree")
    ...     rt.save(rt.c45("Species ~ .", data=iris), path)
    ...     rt.load(path).predict(iris.tail(1)).tolist()
    ['virginica']
    """
    limit = check_count("max_bytes", max_bytes, 1, 2**62)
    try:
        fit = from_document(*read_container(path, limit), limit)
        if not isinstance(fit, Fit):
            raise Damaged("it holds no fit")
        validate_fit(fit)
    except Damaged as damage:
        raise FileError(f"{path} is damaged: {damage}. Copy or save the model again.") from None
    except LimitError as error:
        raise LimitError(f"{path} is too large: {error}") from None
    return fit

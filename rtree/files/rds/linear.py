"""A model that R's lm or glm fitted, as an rtree fit."""

from dataclasses import replace
from typing import Any

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, FileError, FormulaError
from rtree.base.integrity import require
from rtree.files.rds.design import read_design
from rtree.files.rds.language import Levels, Terms, echo, syntax_of
from rtree.files.rds.objects import Parts, RValue, columns_of
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import Call, names_in, parse
from rtree.frame.schema import Response, Schema
from rtree.models.given_arguments import Arguments
from rtree.models.glm.columns import column_summaries
from rtree.models.glm.design import Design
from rtree.models.glm.families import Family
from rtree.models.glm.fit import GlmFit
from rtree.models.glm.linear_fit import LinearFit
from rtree.models.glm.saved import validate_design
from rtree.models.glm.shapley import margins_of, mean_columns
from rtree.models.lm.entry import least_squares_aic
from rtree.models.lm.fit import GAUSSIAN, LmFit

# Other classes, such as gam and rlm, have these parts too, but with other meanings.
CLASSES = frozenset({"glm", "lm", "aov", "butchered_glm", "butchered_lm"})


def from_r(model: RValue, levels: Levels) -> LinearFit:
    if others := [own for own in model.classes if own not in CLASSES]:
        raise FileError(f"This model is of class {others[0]!r}, which is no plain lm or glm.")
    parts, is_glm = model.members(), "glm" in model.classes
    terms, family = Terms(parts["terms"]), _family(parts["family"]) if is_glm else GAUSSIAN
    # A model frame has a column for each variable. People drop it, and `data`, to save space.
    frame = terms.by_variable(parts.get("model"))
    columns = columns_of(parts.get("data")) | frame
    response = _response(terms, family, columns, parts)
    estimates = parts["coefficients"].numbers()
    schema, design = read_design(parts, response, columns, parts["coefficients"].names)
    validate_design(design, schema.predictors)
    given = dict(parts["call"].pairs()) if "call" in parts else {}
    offset = _offset_argument(given.get("offset"), columns_of(parts.get("data")))
    means, spreads, margin_means = _column_summaries(schema, design, frame)
    call = echo(parts["call"], "glm" if is_glm else "lm") if given else "NULL"
    arguments = Arguments.from_call(call, schema.formula)
    shared: dict[str, Any] = {
        "schema": replace(schema, offsets=(*terms.offsets, *filter(None, [offset]))),
        "call": call,
        "given": arguments,
        "training": None,
        "family": family,
        "design": design,
        "class_codes": (0, 1) if response.levels else (),
        "estimates": estimates,
        "column_means": means,
        "column_spreads": spreads,
        "margin_means": margin_means,
        "df_residual": int(parts["df.residual"].number()),
        "n_dropped": parts["na.action"].length if "na.action" in parts else 0,
        "has_weights": "weights" in given and given["weights"].type != "NULL",
        "has_offset_vector": offset == "",
        **_uncertainty(parts, estimates),
    }
    if not is_glm:
        return _lm(parts, shared)
    arguments.values["family"] = f"{family.name}(link = {family.link})"
    return _glm(parts, shared)


def _family(held: RValue) -> Family:
    (name,), (link,) = (held.members()[part].labels() for part in ("family", "link"))
    try:
        return Family(name, link)
    except ArgumentError as error:
        raise FileError(f"This glm has the family {name}(link = {link}). {error}") from None


def _response(terms: Terms, family: Family, columns: Parts, parts: Parts) -> Response:
    response = terms.response([])
    if not family.is_binomial or response.kind == "cbind":
        return response
    held = terms.classes[response.name]
    if "obsLevels" in parts:  # caret's record of the classes, which is NA for numbers
        return response if held == "numeric" else terms.response(parts["obsLevels"].levels())
    if held == "logical":
        return terms.response(["FALSE", "TRUE"])
    if held == "numeric":
        y = parts.get("y", columns.get(response.name))
        is_binary = y is None or np.isin(y.numbers(), (0, 1)).all()
        return terms.response(["0", "1"]) if is_binary else response
    # The data have levels that the rows of the fit may lack, and only the model frame drops them.
    column = columns.get(response.name)
    known = column.attributes["levels"].levels() if column else []
    if len(known) == 2:
        return terms.response(known)
    if "model" in parts and known:  # R sets the first level against all the others.
        return terms.response([known[0], f"not {known[0]}"])
    return replace(response, levels=("0", "1"), originals=(0, 1))


def _offset_argument(held: RValue | None, data: Parts) -> str | None:
    """Return ``offset=`` as a term, or "" if it was a vector that new rows cannot supply."""
    if held is None or held.type == "NULL":
        return None
    term = spell(Call("offset", (syntax_of(held),), ("",)), exact=True)
    try:
        names = set(names_in(parse(term)))
    except FormulaError:
        return ""
    return term if names and (not data or names <= data.keys()) else ""


def _column_summaries(
    schema: Schema, design: Design, frame: Parts
) -> tuple[Floats, Floats, dict[str, Floats] | None]:
    if not frame or not design.terms:
        is_constant = np.arange(len(design.column_names)) < design.intercept
        return is_constant.astype(np.float64), np.ones(len(is_constant)), None
    rows = []
    for predictor in (own for own in schema.predictors if not own.part):
        # The first column of a matrix has a 1 after the variable's name.
        held = frame.get(predictor.name) or frame[predictor.name[:-1]]
        if held.type == "character":
            codes = {level: code for code, level in enumerate(predictor.levels)}
            rows.append(np.array([codes[text] for text in held.labels()], np.float64))
        else:
            values = held.numbers() - bool(predictor.levels)
            rows += list(values.reshape(len(values), -1).T)
    x = np.array(rows)
    return *column_summaries(design, x), mean_columns(margins_of(design), x)


def _uncertainty(parts: Parts, estimates: Floats) -> dict[str, Floats]:
    """Return what `irls.uncertainty` does, from R's decomposition, or NaN if that was dropped."""
    from scipy.linalg import solve_triangular

    width, rank = len(estimates), int(np.count_nonzero(~np.isnan(estimates)))
    qr = parts["qr"].members() if "qr" in parts else {}
    if "qr" not in qr or not rank:
        unknown = np.full((rank, width), np.nan)
        return {"inverse_triangle": unknown[:, :rank].copy(), "aliases": unknown[:, rank:].copy()}
    pivot, triangle = qr["pivot"].integers() - 1, np.triu(qr["qr"].numbers()[:rank])
    kept = np.flatnonzero(~np.isnan(estimates))
    require(np.array_equal(pivot[:rank], kept), "its decomposition is of other columns")
    inverse = np.ascontiguousarray(solve_triangular(triangle[:, :rank], np.eye(rank)))
    aliased = triangle[:, rank:][:, np.argsort(pivot[rank:])]
    return {"inverse_triangle": inverse, "aliases": inverse @ aliased}


def _by_row(parts: Parts, name: str, otherwise: float = np.nan) -> Floats:
    is_there = name in parts and parts[name].length
    return parts[name].numbers().ravel() if is_there else np.array([otherwise])


def _glm(parts: Parts, shared: dict[str, Any]) -> GlmFit:
    weights, left = _by_row(parts, "weights"), shared["df_residual"] or np.nan
    squares = np.where(weights == 0, 0, weights * _by_row(parts, "residuals") ** 2)
    return GlmFit(
        **shared,
        dispersion=float(squares.sum() / left) if shared["family"].estimates_dispersion else 1.0,
        deviance=parts["deviance"].number(),
        null_deviance=parts["null.deviance"].number(),
        aic=parts["aic"].number(),
        df_null=int(parts["df.null"].number()),
        iter=int(parts["iter"].number()),
        converged=bool(parts["converged"].number()),
    )


def _lm(parts: Parts, shared: dict[str, Any]) -> LmFit:
    fitted = _by_row(parts, "fitted.values") - _by_row(parts, "offset", 0)
    fitted, weights = np.broadcast_arrays(fitted, _by_row(parts, "weights", 1))
    residuals = np.sqrt(weights) * _by_row(parts, "residuals")
    rank, left, design = len(shared["aliases"]), shared["df_residual"], shared["design"]
    deviance = float(residuals @ residuals)
    with np.errstate(all="ignore"):
        explained = fitted - design.intercept * (weights @ fitted / weights.sum())
        return LmFit(
            **shared,
            dispersion=deviance / left if left else np.nan,
            deviance=deviance,
            null_deviance=deviance + float(weights @ explained**2),
            aic=least_squares_aic(deviance, weights[weights > 0], rank),
            df_null=left + rank - design.intercept,
            has_unequal_weights=bool(np.ptp(weights)),
            residual_quartiles=np.quantile(residuals, np.linspace(0, 1, 5)),
        )

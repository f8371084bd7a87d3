"""A fit of `lm` in a model file: its records, and the checks on loading it."""

from rtree.base.integrity import require, require_shapes
from rtree.models.glm import saved as glm
from rtree.models.lm.fit import GAUSSIAN, LmFit

RECORDS = glm.RECORDS


def validate(fit: LmFit) -> None:
    glm.validate(fit)
    require(fit.family == GAUSSIAN and not fit.class_codes, "a linear model has a glm's family")
    require_shapes(fit, residual_quartiles=(5,))

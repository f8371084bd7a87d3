"""Generalised linear models, with R's coefficients and printouts."""

from rtree.models.glm.entry import glm
from rtree.models.glm.fit import GlmFit

__all__ = ["GlmFit", "glm"]

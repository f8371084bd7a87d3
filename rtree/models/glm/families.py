"""R's families and links, on those of statsmodels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from rtree.base.arguments import check_choice
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.formulas.syntax import Call, Name, Text, parse

EPSILON = float(np.finfo(np.float64).eps)
LOGIT_LIMIT = 30
BINOMIAL_LINKS = ("logit", "probit", "cloglog", "cauchit", "log")
POISSON_LINKS = ("log", "identity", "sqrt")
# The class in statsmodels, and the links, of which the first is the default.
FAMILIES = {
    "gaussian": ("Gaussian", ("identity", "log", "inverse")),
    "binomial": ("Binomial", BINOMIAL_LINKS),
    "poisson": ("Poisson", POISSON_LINKS),
    "quasibinomial": ("Binomial", BINOMIAL_LINKS),
    "quasipoisson": ("Poisson", POISSON_LINKS),
    "Gamma": ("Gamma", ("inverse", "identity", "log")),
}
LINKS = {
    "identity": "Identity",
    "log": "Log",
    "inverse": "InversePower",
    "sqrt": "Sqrt",
    "logit": "Logit",
    "probit": "Probit",
    "cloglog": "CLogLog",
    "cauchit": "Cauchy",
}


@dataclass(frozen=True)
class Family:
    name: str
    link: str

    def __post_init__(self) -> None:
        check_choice("family", self.name, FAMILIES)
        check_choice(f"The link of {self.name}", self.link, FAMILIES[self.name][1])

    @classmethod
    def from_text(cls, text: object) -> Self:
        """Read ``binomial`` or ``binomial(link = "probit")``."""
        match parse(text) if isinstance(text, str) and text.strip() else None:
            case Name(name) | Call(name, (), ()):
                return cls(name, FAMILIES[check_choice("family", name, FAMILIES)][1][0])
            case Call(name, (Name(link) | Text(link),), ("" | "link",)):
                return cls(name, link)
        raise ArgumentError(
            f'family must be text such as "binomial" or "binomial(link = probit)", not {text!r}.'
        )

    @cached_property
    def model(self) -> Any:
        from statsmodels.genmod import families

        link = getattr(families.links, LINKS[self.link])()
        return getattr(families, FAMILIES[self.name][0])(link, check_link=False)

    @property
    def is_binomial(self) -> bool:
        return self.name.endswith("binomial")

    @property
    def is_poisson(self) -> bool:
        return self.name.endswith("poisson")

    @property
    def estimates_dispersion(self) -> bool:
        return self.name not in ("binomial", "poisson")

    @property
    def is_least_squares(self) -> bool:
        return (self.name, self.link) == ("gaussian", "identity")

    def starting_mean(self, y: Floats, weights: Floats) -> Floats:
        # R parity: from statsmodels' start, the iterations stop elsewhere, which shows in the
        # fourth digit of the standard errors.
        if self.is_binomial:
            return (weights * y + 0.5) / (weights + 1)
        return y + 0.1 if self.is_poisson else y

    def mean(self, eta: Floats) -> Floats:
        """Invert the link, stopping just short of a probability of 0 or 1 or a rate of 0."""
        if self.link == "identity":  # so that lm need not load statsmodels
            return eta
        with np.errstate(all="ignore"):
            mu = self.model.link.inverse(self._bounded(eta))
        if self.link in BINOMIAL_LINKS:
            return np.clip(mu, EPSILON, None if self.link == "log" else 1 - EPSILON)
        return mu

    def slope(self, eta: Floats) -> Floats:
        """Return the derivative of the mean."""
        with np.errstate(all="ignore"):
            slope = self.model.link.inverse_deriv(self._bounded(eta))
        return np.maximum(slope, EPSILON) if self.link in BINOMIAL_LINKS else slope

    def _bounded(self, eta: Floats) -> Floats:
        if self.link != "logit":
            return eta
        # R parity: this jump sets where the coefficients of separated data end up.
        return np.where(np.abs(eta) > LOGIT_LIMIT, np.copysign(np.log(EPSILON), eta), eta)

    def allows(self, eta: Floats, mu: Floats) -> bool:
        """Say whether a linear predictor and its mean are in the family's range."""
        if not (np.isfinite(eta).all() and np.isfinite(mu).all()):
            return False
        if self.link == "sqrt" and eta.min() <= 0:
            return False
        return self.name == "gaussian" or (
            mu.min() > 0 and not (self.is_binomial and mu.max() >= 1)
        )

    def deviance(self, y: Floats, mu: Floats, weights: Floats) -> float:
        return float(self.model.deviance(y, mu, weights))

    def residuals(self, kind: str, y: Floats, eta: Floats, weights: Floats) -> Floats:
        mu = self.mean(eta)
        if kind == "response" or (kind == "working" and self.link == "identity"):
            return y - mu
        if kind == "working":
            return (y - mu) / self.slope(eta)
        if self.name == "gaussian":
            return (y - mu) * np.sqrt(weights)
        if kind == "deviance":
            return self.model.resid_dev(y, mu, weights)
        return (y - mu) * np.sqrt(weights / self.model.variance(mu))

    def aic(self, y: Floats, mu: Floats, weights: Floats, trials: Floats, rank: int) -> float:
        """Return R's AIC, in which an estimated dispersion counts as a parameter."""
        from scipy import stats

        if self.name.startswith("quasi"):
            return np.nan
        y, mu, trials, weights = (own[weights > 0] for own in (y, mu, trials, weights))
        if self.name == "binomial":
            size = trials if trials.max() > 1 else weights
            each = weights / size * stats.binom.logpmf(np.rint(size * y), np.rint(size), mu)
        elif self.name == "poisson":
            each = weights * stats.poisson.logpmf(y, mu)
        elif (deviance := self.deviance(y, mu, weights)) <= 0:
            return -np.inf
        elif self.name == "Gamma":
            each = weights * self.model.loglike_obs(y, mu, scale=deviance / weights.sum())
        else:
            each = self.model.loglike_obs(y, mu, weights, scale=deviance / len(y))
        return float(-2 * each.sum() + 2 * (rank + self.estimates_dispersion))

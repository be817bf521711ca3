"""Turns the model's scores into the share of such opinions that are right (Platt 1999)."""

from typing import NamedTuple

import numpy

_TINY = 1e-7
# Pulls the fit towards "no change", which matters when the dev set is small.
_PRIOR = 1.0


class Calibration(NamedTuple):
    """calibrated = sigmoid(slope * logit(raw) + shift). `threshold` is a calibrated score."""

    slope: float = 1.0
    shift: float = 0.0
    threshold: float = 0.5

    def apply(self, raw: list[float]) -> list[float]:
        scores: list[float] = _sigmoid(self.slope * _logit(raw) + self.shift).tolist()
        return scores

    def raw_score(self, calibrated: float) -> float:
        return float(_sigmoid((_logit([calibrated]) - self.shift) / self.slope)[0])


def fit(raw: list[float], right: list[bool], gold_count: int) -> Calibration:
    """Fit to dev predictions, given best first, of which `right` match one of the gold."""
    features = numpy.stack([_logit(raw), numpy.ones(len(raw))], axis=1)
    unchanged = numpy.array([1.0, 0.0])
    weights = unchanged
    # The log loss never curves more than this, so each step is sure to lower it.
    curvature = features.T @ features / 4 + _PRIOR * numpy.eye(2)
    for _ in range(300):
        errors = _sigmoid(features @ weights) - numpy.array(right)
        gradient = features.T @ errors + _PRIOR * (weights - unchanged)
        weights = weights - numpy.linalg.solve(curvature, gradient)
    best_f1 = (2 * numpy.cumsum(right) / (numpy.arange(1, len(raw) + 1) + gold_count)).max()
    # With calibrated scores, F1 peaks at half its best value (Lipton et al. 2014). That is far
    # steadier than the peak of a small dev set's own curve.
    return Calibration(max(float(weights[0]), 0.05), float(weights[1]), float(best_f1) / 2)


def _logit(scores: list[float]) -> numpy.ndarray:
    clipped = numpy.clip(numpy.array(scores, dtype=float), _TINY, 1 - _TINY)
    return numpy.asarray(numpy.log(clipped / (1 - clipped)))


def _sigmoid(logits: numpy.ndarray) -> numpy.ndarray:
    return numpy.asarray((1 + numpy.tanh(logits / 2)) / 2)

"""The detector's scores and threshold, fitted to what it finds in dev texts."""

from collections.abc import Callable

from ..data.matching import distinct_claims, held_claims
from ..data.record import Label
from ..data.scoring import are_right
from ..decoding import calibration
from ..decoding.calibration import Calibration

_FEWEST_TO_CALIBRATE = 10
_UNFITTED_THRESHOLD = 0.4

# Gold labels and ours, best first.
_Texts = list[tuple[list[Label], list[Label]]]


def fit_scale(texts: _Texts) -> Calibration:
    claims = [(distinct_claims(gold), distinct_claims(ours)) for gold, ours in texts]
    scale, whole = _fit(claims, held_claims), _fit(texts, are_right)
    # A score leaves aspect and boundary aside, but the threshold is for whole opinions.
    (threshold,) = scale.apply([whole.raw_score(whole.threshold)])
    return scale._replace(threshold=threshold)


def _fit(texts: _Texts, judge: Callable[[list[Label], list[Label]], list[bool]]) -> Calibration:
    judged = [
        (label["score"], hit)
        for gold, ours in texts
        for label, hit in zip(ours, judge(gold, ours), strict=True)
    ]
    judged.sort(reverse=True)
    raw, right = [score for score, _ in judged], [hit for _, hit in judged]
    if sum(right) < _FEWEST_TO_CALIBRATE:
        return Calibration(threshold=_UNFITTED_THRESHOLD)
    return calibration.fit(raw, right, sum(len(gold) for gold, _ in texts))

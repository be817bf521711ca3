"""Measures for comparing with papers, beyond those of `spacy-absa evaluate`."""

from collections import defaultdict

from spacy_absa.formats.record import Label, span_text
from spacy_absa.scoring import are_right, score_opinions

Texts = list[tuple[list[Label], list[Label]]]


def papers_tasd_f(texts: Texts, fields: set[str]) -> float | None:
    """Sentences without opinions left out, targets compared as strings, every gold target kept."""

    def as_string(label: Label) -> Label:
        target = label.get("target")
        return label if target is None else {**label, "target": span_text(target)}

    kept = [([*map(as_string, gold)], predicted) for gold, predicted in texts if gold]
    return score_opinions(kept, fields, ["tasd"])["tasd_f"]


def calibration_error(texts: Texts) -> float | None:
    """The mean gap between score and share right, over the given opinions in ten equal bins."""
    gaps = defaultdict(list)
    for gold, predicted in texts:
        best_first = sorted(predicted, key=lambda label: -label["score"])
        for label, right in zip(best_first, are_right(gold, best_first), strict=True):
            gaps[min(int(label["score"] * 10), 9)].append(label["score"] - right)
    count = sum(map(len, gaps.values()))
    return sum(abs(sum(gap)) for gap in gaps.values()) / count if count else None

"""A model's mistakes by kind. They are what one task's scores count as wrong."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..data.locate import locate
from ..data.record import Label, Offsets, Row, span_text
from ..data.scoring import TASKS, Tally, compare

KINDS = ("missed", "spurious", "wrong boundary", "wrong aspect", "wrong polarity")


class Mistake(NamedTuple):
    row: Row
    gold: Label | None
    predicted: Label | None


@dataclass
class Mistakes:
    """A gold label and a prediction that nearly match are one mistake, not two."""

    task: str
    tally: Tally = field(default_factory=Tally)
    by_kind: dict[str, list[Mistake]] = field(default_factory=lambda: {kind: [] for kind in KINDS})

    def commonest_first(self) -> dict[str, list[Mistake]]:
        return dict(sorted(self.by_kind.items(), key=lambda item: -len(item[1])))

    def confused_aspects(self) -> Counter[tuple[str | None, str | None]]:
        """How often each gold aspect was taken for each other one."""
        pairs = (
            (gold.get("aspect"), predicted.get("aspect"))
            for cases in self.by_kind.values()
            for _, gold, predicted in cases
            if gold and predicted and "aspect" in TASKS[self.task]
        )
        return Counter(pair for pair in pairs if pair[0] != pair[1])


def find_mistakes(task: str, texts: Iterable[tuple[Row, list[Label], list[Label]]]) -> Mistakes:
    """`texts` holds each row with its gold and its predicted labels."""
    mistakes = Mistakes(task)
    for row, gold, predicted in texts:
        hits, missed, spurious = compare(task, gold, predicted)
        mistakes.tally.add(len(hits), len(missed), len(spurious))
        missed = [locate(row.record["text"], label)[0] for label in missed]
        for kind, pair in _pair_up(missed, spurious, TASKS[task]):
            mistakes.by_kind[kind].append(Mistake(row, *pair))
    return mistakes


def _pair_up(
    missed: list[Label], spurious: list[Label], fields: Collection[str]
) -> Iterable[tuple[str, tuple[Label | None, Label | None]]]:
    """The pairs that differ least are made first."""
    candidates = sorted(
        (len(differences), wanted, found, differences[0])
        for wanted, gold in enumerate(missed)
        for found, predicted in enumerate(spurious)
        if (differences := _differences(gold, predicted, fields))
    )
    gold_left, predicted_left = dict(enumerate(missed)), dict(enumerate(spurious))
    for _, wanted, found, kind in candidates:
        if wanted in gold_left and found in predicted_left:
            yield kind, (gold_left.pop(wanted), predicted_left.pop(found))
    yield from (("missed", (label, None)) for label in gold_left.values())
    yield from (("spurious", (None, label)) for label in predicted_left.values())


def _differences(gold: Label, predicted: Label, fields: Collection[str]) -> list[str]:
    """The kinds of mistake between two labels, or none if they are not about the same thing."""
    names = [name for name in ("aspect", "polarity") if name in fields]
    kinds = [f"wrong {name}" for name in names if gold.get(name) != predicted.get(name)]
    wanted, found = (
        label.get("target") if "target" in fields else None for label in (gold, predicted)
    )
    if wanted is None and found is None:
        sentences = gold.get("sentence"), predicted.get("sentence")
        apart = (
            "target" in fields
            and sentences[0]
            and sentences[1]
            and not _overlap(sentences[0], sentences[1])
        )
        # With no target to tie them, they must share an aspect or a polarity.
        return [] if apart or len(kinds) == len(names) else kinds
    if wanted is None or found is None:
        return []
    if isinstance(wanted, dict) and isinstance(found, dict):
        near = _overlap(wanted, found)
    else:
        near = span_text(wanted) in span_text(found) or span_text(found) in span_text(wanted)
    if not near:
        return []
    return kinds if wanted in (found, span_text(found)) else ["wrong boundary", *kinds]


def _overlap(one: Offsets, other: Offsets) -> bool:
    return one["start"] < other["end"] and other["start"] < one["end"]

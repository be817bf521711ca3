"""Exact-match micro precision, recall and F1, with gold and predictions matched one to one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .formats.record import Label, TextSpan, label_fields, span_text

Scores = dict[str, float | None]

DETECTOR_TASKS = {
    "tasd": {"target", "aspect", "polarity"},
    "asd": {"aspect", "polarity"},
    "tsd": {"target", "polarity"},
    "tad": {"target", "aspect"},
    "ad": {"aspect"},
    "td": {"target"},
}
JOINT_TASKS = {
    "triplet": {"target", "polarity", "opinion_words"},
    "quad": {"target", "aspect", "polarity", "opinion_words"},
}
TASKS = DETECTOR_TASKS | JOINT_TASKS
SCORE_NAMES = [
    f"{task}_{measure}" for task in (*DETECTOR_TASKS, "towe", *JOINT_TASKS) for measure in "prf"
]


class _Item(NamedTuple):
    """One thing to find: what it says, and its offsets where they are known."""

    content: tuple[str | None, ...]
    target_start: int | None = None
    words_start: int | None = None
    sentence: tuple[int, int] | None = None

    def accepts(self, predicted: "_Item") -> bool:
        if self.sentence and predicted.sentence:
            (start, end), (other_start, other_end) = self.sentence, predicted.sentence
            if other_start >= end or start >= other_end:
                return False
        return (
            self.content == predicted.content
            and self.target_start in (None, predicted.target_start)
            and self.words_start in (None, predicted.words_start)
        )


@dataclass
class _Tally:
    hits: int = 0
    gold: int = 0
    predicted: int = 0

    def add(self, gold: list[_Item], predicted: list[_Item]) -> list[_Item]:
        """Count one text, and return the predictions that matched nothing."""
        matched = _match(gold, predicted)
        self.hits += sum(matched)
        self.gold += len(gold)
        self.predicted += len(predicted)
        return [item for item, hit in zip(predicted, matched, strict=True) if not hit]

    def scores(self, task: str) -> Scores:
        if not self.gold:
            return {f"{task}_{measure}": None for measure in "prf"}
        return {
            f"{task}_p": self.hits / self.predicted if self.predicted else 0.0,
            f"{task}_r": self.hits / self.gold,
            f"{task}_f": 2 * self.hits / (self.gold + self.predicted),
        }


def score_opinions(
    texts: Sequence[tuple[list[Label], list[Label]]],
    model_fields: Collection[str],
    tasks: Iterable[str] = TASKS,
) -> Scores:
    """Scores for the (gold, predicted) labels of each text.

    A task is None if the model or all of the gold lacks one of its fields.
    """
    scores: Scores = {}
    for task in tasks:
        tally = _Tally()
        if TASKS[task] <= set(model_fields):
            for gold, predicted in texts:
                _count(tally, task, gold, predicted)
        scores |= tally.scores(task)
    return scores


def score_opinion_words(targets: Iterable[tuple[list[TextSpan], list[TextSpan]]]) -> Scores:
    """TOWE scores for the (gold, predicted) opinion words of each gold target."""
    tally = _Tally()
    for pair in targets:
        gold, predicted = (
            [_Item((span_text(span),), words_start=_start(span)) for span in spans]
            for spans in pair
        )
        tally.add(gold, predicted)
    return tally.scores("towe")


def are_right(gold: list[Label], predicted: list[Label]) -> list[bool]:
    """Whether each prediction has the target, aspect and polarity of a gold label.

    Fields that a gold label lacks are not compared. Earlier predictions are matched first.
    """
    right = [False] * len(predicted)
    groups = defaultdict(list)
    for label in gold:
        groups[frozenset(label_fields(label) - {"opinion_words"})].append(label)
    for fields, labels in groups.items():
        wanted = [_item(label, fields) for label in labels]
        matched = _match(wanted, [_item(label, fields) for label in predicted])
        right = [before or now for before, now in zip(right, matched, strict=True)]
    return right


def _count(tally: _Tally, task: str, gold: list[Label], predicted: list[Label]) -> None:
    fields = TASKS[task]
    complete = [label for label in gold if fields <= label_fields(label)]
    if gold and not complete:
        return
    spurious = tally.add(_items(complete, task), _items(predicted, task))
    # A prediction that fits a gold label as far as that is annotated is neither right nor wrong.
    unjudged: set[_Item] = set()
    for label in gold:
        known = fields & label_fields(label) - {"opinion_words"}
        if not fields <= label_fields(label) and known and _shares_layer(label, complete):
            wanted = _item(label, known)
            fitting = [other for other in predicted if wanted.accepts(_item(other, known))]
            unjudged.update(_items(fitting, task))
    tally.predicted -= sum(item in unjudged for item in spurious)


def _shares_layer(label: Label, complete: list[Label]) -> bool:
    """False where terms and categories are two full, separate lists, as in SemEval 2014."""
    return any(label_fields(label) < label_fields(other) for other in complete)


def _start(span: TextSpan | None) -> int | None:
    return span["start"] if isinstance(span, dict) else None


def _item(label: Label, fields: Collection[str], words: TextSpan | None = None) -> _Item:
    target = label.get("target") if "target" in fields else None
    sentence = label.get("sentence") if "target" in fields and target is None else None
    content = (
        None if target is None else span_text(target),
        label.get("aspect") if "aspect" in fields else None,
        label.get("polarity") if "polarity" in fields else None,
        None if words is None else span_text(words),
    )
    offsets = (sentence["start"], sentence["end"]) if sentence else None
    return _Item(content, _start(target), _start(words), offsets)


def _items(labels: list[Label], task: str) -> list[_Item]:
    """Labels that differ only in fields outside the task count once; true repeats all count."""
    fields = TASKS[task]
    repeats: Counter[tuple[_Item, _Item]] = Counter()
    for label in labels:
        if task == "td" and label.get("target") is None:
            continue
        spans: list[TextSpan | None] = [None]
        if "opinion_words" in fields:
            spans = [*label.get("opinion_words", [])] or ([None] if task == "quad" else [])
        for words in spans:
            repeats[_item(label, fields, words), _item(label, TASKS["tasd"])] += 1
    items: Counter[_Item] = Counter()
    for (item, _), count in repeats.items():
        items[item] = max(items[item], count if "target" in fields else 1)
    return list(items.elements())


def _match(gold: list[_Item], predicted: list[_Item]) -> list[bool]:
    """Which predictions are hits. Gold with offsets chooses before gold that takes any."""
    unused = defaultdict(list)
    for index, item in enumerate(predicted):
        unused[item.content].append(index)
    matched = [False] * len(predicted)
    for wanted in sorted(gold, key=lambda item: item[1:].count(None)):
        candidates = unused[wanted.content]
        hit = next((index for index in candidates if wanted.accepts(predicted[index])), None)
        if hit is not None:
            matched[hit] = True
            candidates.remove(hit)
    return matched

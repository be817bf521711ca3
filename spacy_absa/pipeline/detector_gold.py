"""Gold labels, which count characters, as gold for the detector, which counts words."""

from spacy.training import Example

from ..data.record import Label
from ..models.detection import Gold, GoldOpinion, Labels
from ..text.passages import Passage, split_passages, touching
from .base import located_gold


def align(
    examples: list[Example], labels: Labels, *, with_aspects: bool
) -> tuple[list[Passage], Gold]:
    """The passages of the annotated examples, and their gold."""
    passages: list[Passage] = []
    gold = Gold()
    for example in examples:
        doc_labels = located_gold(example)
        doc_passages = split_passages(example.predicted)
        if doc_labels is None or not doc_passages:
            continue
        first = len(passages)
        passages += doc_passages
        names_targets = any("target" in label for label in doc_labels)
        for label in doc_labels:
            pair = GoldOpinion(
                passages=[first + index for index in _scope(label, doc_passages)],
                target=None,
                implicit=False,
                aspect=_number(label.get("aspect"), labels.aspects) if with_aspects else None,
                polarity=_number(label.get("polarity"), labels.polarities),
                request=label.get("request"),
            )
            if pair.passages:
                _add(gold, label, pair, passages, names_targets)
    return passages, gold


def _number(name: str | None, names: list[str | None]) -> int | None:
    return names.index(name) if name in names else None


def _scope(label: Label, passages: list[Passage]) -> range:
    """The passages that the label may be about."""
    target = label.get("target")
    if isinstance(target, dict):
        # The neighbours of a run-on sentence's part may see the target in their margins.
        core = touching(passages, target["start"], target["end"])
        return range(max(core.start - 1, 0), min(core.stop + 1, len(passages)))
    words = [span for span in label.get("opinion_words", []) if isinstance(span, dict)]
    sentence = label.get("sentence")
    scope = touching(passages, sentence["start"], sentence["end"]) if sentence else None
    if words and target is None and (scope is None or len(scope) > 1):
        return touching(passages, words[0]["start"], words[0]["start"] + 1)
    return range(len(passages)) if scope is None else scope


def _add(
    gold: Gold, label: Label, pair: GoldOpinion, passages: list[Passage], names_targets: bool
) -> None:
    target = label.get("target")
    if "target" not in label:
        # Where a text names no targets at all, its opinions are learned as implicit ones.
        gold.opinions.append(pair._replace(implicit=not names_targets))
        gold.doubtful.append(pair._replace(implicit=True))
        gold.incomplete.update(() if names_targets else pair.passages)
    elif target is None:
        (gold.opinions if len(pair.passages) == 1 else gold.doubtful).append(
            pair._replace(implicit=True)
        )
    elif isinstance(target, str):
        gold.doubtful.append(pair)
        gold.incomplete.update(pair.passages)
    else:
        for index in pair.passages:
            if span := passages[index].positions(target["start"], target["end"]):
                gold.opinions.append(pair._replace(passages=[index], target=span))

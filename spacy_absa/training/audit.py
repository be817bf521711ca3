"""What a user should know about labelled rows before they train or score on them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..data.locate import AMBIGUOUS, NOT_FOUND, locate
from ..data.names import NAME_FIELDS, NameField, almost_alike, folded, text_key
from ..data.record import ABOUT_THE_FILE, Label, Note, Row
from ..formats.annotation.drawn_opinions import LOST_RELATION
from ..formats.research.reviews import BY_WORDS
from ..pipeline.loading import text_problem
from ..text.sentences import split_sentences

UNLABELLED = "rows without labels (no loss, no score)"
WIDENED = "spans that cut a token (widened for training, scored as they are)"
ONLY_TERMS = "rows from analyze --terms (they teach that nothing else in them is an opinion)"
NO_TERMS = "rows from analyze --terms that name no term (no loss, no score)"
UNPLACED = "implicit opinions whose sentence cannot be told (no loss)"

_UNUSABLE = {
    NOT_FOUND: "{} is not in the text",
    AMBIGUOUS: "{} occurs more than once in the text, and has no offsets",
    LOST_RELATION: "the relation from {} does not join a target to opinion words",
}

_NAMED_CASES = 10
_FEWEST_TO_LEARN = 5
# Every pair of labels is compared. The largest public set has 121 aspects.
_MOST_LABELS = 500


def findings(parts: list[tuple[Path, list[Row]]], nlp: Language) -> list[str]:
    """Every warning about the train part, which comes first, and the dev part if there is one."""
    lines = [line for path, rows in parts for line in describe_rows(path, rows, nlp)]
    (train_path, train), *others = parts
    for field in NAME_FIELDS:
        lines += _rare_labels(train_path, train, field)
        lines += _alike_labels([row for _, rows in parts for row in rows], field)
    for dev_path, dev in others:
        lines += labels_only_in_dev(train, dev)
        lines += _shared_texts(train, dev_path, dev)
    return lines


def labels_only_in_dev(train: list[Row], dev: list[Row]) -> Iterator[str]:
    if unknown := unknown_labels(dev, *label_names(train)):
        yield f"Labels in dev but not in train, which count as missed: {', '.join(unknown)}"


def describe_rows(path: Path, rows: list[Row], nlp: Language) -> list[str]:
    """One line for each kind of finding, with its count and its first rows."""
    sentences, cases = [], defaultdict(list)
    for row in rows:
        for note in [*row.notes, *_notes(row, nlp)]:
            if note.kind == ABOUT_THE_FILE:
                sentences.append(f"{path}: {note.detail}")
            else:
                cases[note.kind].append(f"{row.place} {note.detail}".strip())
    return sentences + [
        f"{path}: {kind}: {len(found) if kind == BY_WORDS else _counted(found)}"
        for kind, found in cases.items()
    ]


def faults(row: Row, nlp: Language) -> list[str]:
    """Why the row, or one of its labels, cannot be trained on."""
    text = row.record["text"]
    if problem := row.problem or text_problem(nlp, text):
        return [problem]
    notes = list(row.notes)
    for label in row.record.get("opinions", []):
        notes += locate(text, label)[1]
    return [_UNUSABLE[note.kind].format(note.detail) for note in notes if note.kind in _UNUSABLE]


def unknown_labels(rows: list[Row], aspects: set[str], polarities: set[str]) -> list[str]:
    """The aspects and polarities of these rows that a model with the given ones cannot predict."""
    unknown = set()
    for own, known in zip(label_names(rows), (aspects, polarities), strict=True):
        if spellings := set(map(folded, known)):
            unknown |= {name for name in own if folded(name) not in spellings}
    return sorted(unknown)


def label_names(rows: list[Row]) -> tuple[set[str], set[str]]:
    return set(count_labels(rows, "aspect")), set(count_labels(rows, "polarity"))


def count_labels(rows: list[Row], field: NameField) -> Counter[str]:
    labels = (label for row in rows for label in row.record.get("opinions", []))
    return Counter(name for label in labels if (name := label.get(field)))


def _counted(cases: list[str]) -> str:
    if len(cases) == 1:
        return cases[0]
    # Several opinions of one row may share a finding.
    names = list(dict.fromkeys(cases))
    lead = "such as " if len(names) > _NAMED_CASES else ""
    return f"{len(cases):,} in all, {lead}{', '.join(names[:_NAMED_CASES])}"


def _rare_labels(path: Path, rows: list[Row], field: NameField) -> Iterator[str]:
    counts = reversed(count_labels(rows, field).most_common())
    if rare := [f"{name!r} ({count})" for name, count in counts if count < _FEWEST_TO_LEARN]:
        yield (
            f"{path}: {field} labels with fewer than {_FEWEST_TO_LEARN} opinions "
            f"(too rare to learn well): {_counted(rare)}"
        )


def _alike_labels(rows: list[Row], field: NameField) -> Iterator[str]:
    counts = count_labels(rows, field)
    if len(counts) > _MOST_LABELS:
        yield f"There are {len(counts):,} {field} labels. Is that the right column or key?"
        return
    pairs = [
        f"{rarer!r} ({counts[rarer]:,}) and {name!r} ({counts[name]:,})"
        for name, rarer in combinations(dict(counts.most_common()), 2)
        if almost_alike(name, rarer)
    ]
    if pairs:
        yield f"Pairs of {field} labels that are spelled almost alike: {_counted(pairs)}"


def _shared_texts(train: list[Row], dev_path: Path, dev: list[Row]) -> Iterator[str]:
    def labelled(rows: list[Row]) -> Iterator[tuple[tuple[str, str], str]]:
        for row in rows:
            if "opinions" in row.record and row.record["text"].strip():
                yield text_key(row.record), row.place

    places = dict(labelled(train[::-1]))
    shared = [f"{place} (train {places[text]})" for text, place in labelled(dev) if text in places]
    if shared:
        yield (
            f"{dev_path}: texts that are in both train and dev "
            f"(dev scores will be too high): {_counted(shared)}"
        )


def _notes(row: Row, nlp: Language) -> Iterator[Note]:
    text = row.record["text"]
    if row.problem or text_problem(nlp, text):
        return
    if "opinions" not in row.record:
        yield Note(UNLABELLED, "")
        return
    if "mentions" in row.record:
        yield Note(ONLY_TERMS if row.record["mentions"] else NO_TERMS, "")
    doc = nlp.tokenizer(text)
    sentence_count = len(split_sentences(doc))
    for unplaced in row.record["opinions"]:
        label, notes = locate(text, unplaced)
        yield from notes
        yield from _widened(doc, label)
        anchored = "sentence" in label or any(
            isinstance(span, dict) for span in label.get("opinion_words", [])
        )
        if label.get("target", "") is None and sentence_count > 1 and not anchored:
            yield Note(UNPLACED, "")


def _widened(doc: Doc, label: Label) -> Iterator[Note]:
    for span in [label.get("target"), *label.get("opinion_words", [])]:
        if isinstance(span, dict) and doc.char_span(span["start"], span["end"]) is None:
            yield Note(WIDENED, repr(span["text"]))

"""What a user should know about labelled rows before they train or score on them."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..formats.locate import BY_WORDS, locate
from ..formats.record import Label, Note, Row
from ..sentences import split_sentences

UNLABELLED = "rows without labels (left out)"
WIDENED = "spans that cut a token (widened for training, scored as they are)"
UNPLACED = "implicit opinions whose sentence cannot be told (no loss)"

_NAMED_CASES = 10


def describe_rows(path: Path, rows: list[Row], nlp: Language) -> list[str]:
    """One line for each kind of finding, with its count and its first rows."""
    cases = defaultdict(list)
    for row in rows:
        for note in [*row.notes, *_notes(row, nlp)]:
            cases[note.kind].append(f"{row.place} {note.detail}".strip())
    lines = []
    for kind, found in cases.items():
        named = [] if kind == BY_WORDS else found[:_NAMED_CASES]
        more = ", ..." if named and len(found) > len(named) else ""
        lines.append(
            f"{path}: {len(found):,} {kind}{': ' if named else ''}{', '.join(named)}{more}"
        )
    return lines


def unknown_labels(rows: list[Row], aspects: set[str], polarities: set[str]) -> list[str]:
    """The aspects and polarities of these rows that a model with the given ones cannot predict."""
    own_aspects, own_polarities = label_names(rows)
    unknown = (own_aspects - aspects if aspects else set()) | (
        own_polarities - polarities if polarities else set()
    )
    return sorted(unknown)


def label_names(rows: list[Row]) -> tuple[set[str], set[str]]:
    labels = [label for row in rows for label in row.record.get("opinions", [])]
    return (
        {aspect for label in labels if (aspect := label.get("aspect"))},
        {polarity for label in labels if (polarity := label.get("polarity"))},
    )


def _notes(row: Row, nlp: Language) -> Iterator[Note]:
    if "opinions" not in row.record:
        yield Note(UNLABELLED, "")
        return
    text = row.record["text"]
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

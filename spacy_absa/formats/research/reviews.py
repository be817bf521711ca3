"""Labels of single sentences, and of whole reviews, which are tied to their sentences."""

from bisect import bisect_right

from ...data.locate import NEAREST, locate
from ...data.record import Note, Offsets, Row, merge_labels
from ...text.sentences import split_sentences
from ...text.tokenizer import blank_pipeline

BY_WORDS = "implicit opinions placed in the sentence of their opinion words"


def merge_in_sentence(row: Row) -> Row:
    """The labels of a single sentence need no placing before they are merged."""
    if not row.problem:
        row.record["opinions"] = merge_labels(row.record["opinions"])
    return row


def place_in_review(row: Row) -> Row:
    """Tie the labels of a whole English review to its sentences, then merge them."""
    if row.problem:
        return row
    text = row.record["text"]
    has_implicit = any(label["target"] is None for label in row.record["opinions"])
    sentences = english_sentences(text) if has_implicit else []
    labels = []
    for unplaced in row.record["opinions"]:
        label, notes = locate(text, unplaced)
        row.notes += [note for note in notes if note.kind == NEAREST]
        words = next(iter(label["opinion_words"]), None)
        if label["target"] is None and isinstance(words, dict) and sentences:
            index = bisect_right(sentences, words["start"], key=lambda found: found["start"])
            label["sentence"] = sentences[max(index - 1, 0)]
            row.notes.append(Note(BY_WORDS, repr(words["text"])))
        labels.append(label)
    row.record["opinions"] = merge_labels(labels)
    return row


def english_sentences(text: str) -> list[Offsets]:
    sentences = split_sentences(blank_pipeline("en").make_doc(text))
    return [{"start": words.starts[0], "end": words.ends[-1]} for words in sentences]

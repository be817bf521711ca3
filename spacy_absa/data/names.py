"""Aspects and polarities that differ only in letter case or spacing are one label."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Literal

from rapidfuzz.distance import OSA

from .record import Note, Record, Row, merge_labels, standard_polarity

NameField = Literal["aspect", "polarity"]
NAME_FIELDS: tuple[NameField, ...] = ("aspect", "polarity")

RESPELLED = "labels that differ from another only in letter case or spacing (read as one)"

CLEANED = "labels with control characters (read without them)"

_SHORTEST_WITH_A_SLIP = 3
# What XML cannot hold, and what would garble a terminal.
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def text_key(record: Record) -> tuple[str, str]:
    """The same for two records that give the same answer to the same question."""
    return folded(record.get("question", "")), folded(record["text"])


def almost_alike(one: str, other: str) -> bool:
    """Whether two labels differ only in punctuation, or by one slip of the keys.

    Digits are never a slip ("4 stars"), nor is one letter of a very short label ("TV", "AV").
    """
    typed, meant = ("".join(filter(str.isalnum, folded(name))) for name in (one, other))
    if folded(one) == folded(other) or not typed:
        return False
    if min(len(typed), len(meant)) < _SHORTEST_WITH_A_SLIP:
        return typed == meant
    same_digits = re.findall(r"\d", typed) == re.findall(r"\d", meant)
    return same_digits and OSA.distance(typed, meant) <= 1


def printable(name: str) -> str:
    return _UNPRINTABLE.sub(lambda found: " " * found[0].isspace(), name).strip()


def respell(
    rows: Iterable[Row], aspects: Iterable[str] = (), polarities: Iterable[str] = ()
) -> Iterator[Row]:
    """Each label takes its spelling from the given ones, or else from its first row."""
    spellings = {
        "aspect": {folded(printable(name)): name for name in aspects},
        "polarity": {folded(printable(name)): name for name in polarities},
    }
    for row in rows:
        notes = []
        for label in row.record.get("opinions", []):
            for field in NAME_FIELDS:
                name = label.get(field)
                if name and _UNPRINTABLE.search(name):
                    notes.append(Note(CLEANED, repr(name)))
                    tidy = standard_polarity if field == "polarity" else str
                    label[field] = name = tidy(printable(name)) or None
                if name and (usual := spellings[field].setdefault(folded(name), name)) != name:
                    label[field] = usual
                    notes.append(Note(RESPELLED, f"{name!r} as {usual!r}"))
        if notes:
            row.notes += notes
            row.record["opinions"] = merge_labels(row.record["opinions"])
        yield row

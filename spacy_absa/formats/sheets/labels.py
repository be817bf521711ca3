"""The opinion in one row of a sheet."""

import re
from contextlib import suppress
from typing import Any

from ...data.locate import locate
from ...data.record import (
    YES_OR_NO,
    Label,
    Note,
    PlacedText,
    TextSpan,
    placed,
    span_text,
    standard_polarity,
)
from .columns import SheetRow, from_json, status_of
from .layout import MENTION_OFFSETS, MENTION_ROW, NULL, WORD_SEPARATOR

STALE = "spans that no longer match their offsets (the offsets are left out)"
BAD_SCORE = "scores that are not in 0..1 (left out)"
LOST_MENTION = "mentions whose place in the text cannot be told (left out)"

LABEL_COLUMNS = ("target", "aspect", "polarity", "opinion_words")


def parse_label(text: str, row: SheetRow) -> tuple[Label, list[Note]]:
    """An empty cell is "not annotated". Raises ValueError if the row cannot be used."""
    label: Label = {}
    changed = []
    if row.get("target"):
        label["target"] = _target(text, row)
        if row.get("target_start") and isinstance(label["target"], str):
            changed.append(row.get("target"))
    # A model's opinions have both keys, even if it does not predict them.
    if row.get("aspect") or row.get("score"):
        label["aspect"] = row.get("aspect") or None
    if row.get("polarity") or row.get("score"):
        label["polarity"] = standard_polarity(row.get("polarity")) or None
    stored = _stored_words(text, row)
    if row.get("opinion_words") or stored is not None:
        label["opinion_words"] = _words(text, row.get("opinion_words"), stored or [])
        if row.get("opinion_word_offsets"):
            new = [span for span in label["opinion_words"] if span not in (stored or [])]
            changed += map(span_text, new)
    if request := row.get("request"):
        if request.lower() not in YES_OR_NO:
            raise ValueError(f"the request is {request!r}, not yes or no")
        label["request"] = YES_OR_NO[request.lower()]
    sentence = _at(text, row.get("sentence_start"), row.get("sentence_end"))
    if sentence and all(span in sentence["text"] for span in changed):
        label["sentence"] = {"start": sentence["start"], "end": sentence["end"]}
    # A span that was typed over needs no offsets, unless the text has it twice or not at all.
    notes = [Note(STALE, repr(span)) for span in changed if text.count(span) != 1]
    if row.get("score"):
        score = number(row.get("score"))
        if score is not None and 0 <= score <= 1:
            label["score"] = score
        else:
            notes.append(Note(BAD_SCORE, repr(row.get("score"))))
    return label, notes


def is_bare_mention(row: SheetRow) -> bool:
    """Whether its target is a term without an opinion. Typing a label beside it makes it one."""
    if any(row.get(name) for name in LABEL_COLUMNS if name != "target"):
        return False
    status = status_of(row.get("status"))
    written_bare = from_json(row.get(MENTION_OFFSETS)) and not row.get("opinion_number")
    return status == MENTION_ROW or (bool(written_bare) and status != "opinion")


def parse_mention(text: str, row: SheetRow) -> PlacedText | None:
    """The mention that the row was written for or, in a row that was typed, its target."""
    match from_json(row.get(MENTION_OFFSETS)):
        case [start, end] if (span := _at(text, start, end)) and span["text"] == row.get("target"):
            return span
    if status_of(row.get("status")) != MENTION_ROW or not row.get("target"):
        return None
    target = locate(text, {"target": _target(text, row)})[0]["target"]
    return target if isinstance(target, dict) else None


def number(cell: str) -> float | None:
    """Excel may have saved it with a decimal comma."""
    if re.fullmatch(r"\d{1,15}([.,]\d+)?(e-\d+)?", cell, re.IGNORECASE):
        return float(cell.replace(",", "."))
    return None


def _at(text: str, start: Any, end: Any) -> PlacedText | None:
    first, last = number(str(start)), number(str(end))
    if first is not None and last is not None:
        with suppress(ValueError):
            return placed(text, int(first), int(last))
    return None


def _is_null(text: str, cell: str) -> bool:
    return cell == NULL or (cell.upper() == NULL and cell not in text)


def _target(text: str, row: SheetRow) -> TextSpan | None:
    target = row.get("target")
    span = _at(text, row.get("target_start"), row.get("target_end"))
    if span and span["text"].strip() == target:
        return span
    if _is_null(text, target):
        return None
    return _by_ordinal(text, target, row.get("ordinal")) if row.get("ordinal") else target


def _by_ordinal(text: str, target: str, cell: str) -> PlacedText:
    """SetFit counts from 0, and counts matches inside words and overlapping ones too."""
    ordinal = number(cell)
    if ordinal is None or not ordinal.is_integer():
        raise ValueError(f"the ordinal is {cell!r}, and not a whole number from 0 up")
    starts = [match.start() for match in re.finditer(f"(?={re.escape(target)})", text)]
    if not starts:
        raise ValueError(f"the span {target!r} is not in the text")
    if ordinal >= len(starts):
        raise ValueError(
            f"the ordinal is {cell}, and the last {target!r} in the text has {len(starts) - 1}, "
            "counting from 0"
        )
    return placed(text, starts[int(ordinal)], starts[int(ordinal)] + len(target))


def _stored_words(text: str, row: SheetRow) -> list[TextSpan] | None:
    """The opinion words as they were when the sheet was written."""
    entries = from_json(row.get("opinion_word_offsets"))
    if not isinstance(entries, list):
        return None
    spans = (
        _at(text, *entry) if isinstance(entry, list) and len(entry) == 2 else entry
        for entry in entries
        if isinstance(entry, list | str)
    )
    return [span for span in spans if isinstance(span, dict | str)]


def _words(text: str, cell: str, stored: list[TextSpan]) -> list[TextSpan]:
    if cell == WORD_SEPARATOR.join(map(span_text, stored)).strip():
        return stored
    if _is_null(text, cell):
        return []
    unused, words = list(stored), list[TextSpan]()
    for phrase in _phrases(text, cell):
        same = (index for index, span in enumerate(unused) if span_text(span) == phrase)
        index = next(same, None)
        words.append(phrase if index is None else unused.pop(index))
    return words


def _phrases(text: str, cell: str) -> list[str]:
    """A comma separates phrases too, unless the text has them with that comma."""
    parts = [part.strip() for part in re.split(r"[;|\n]", cell)]
    phrases = [phrase for part in parts for phrase in ([part] if part in text else part.split(","))]
    return [phrase.strip() for phrase in phrases if phrase.strip()]

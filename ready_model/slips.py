"""Copies of sentences with a slip of the keys in a judging word."""

import random
import re
from typing import Any

from spacy_absa.data.record import Record

_LONGEST = 90


def with_slips(records: list[Record], count: int) -> list[Record]:
    draw = random.Random(0)
    choices = [
        (record, words)
        for record in records
        if len(record["text"]) <= _LONGEST and (words := _judging_words(record))
    ]
    copies = []
    for record, words in draw.sample(choices, count):
        start, end = draw.choice(words)
        at, text = draw.randrange(start + 2, end - 1), record["text"]
        one, next_one, vowel = text[at], text[at + 1], draw.choice("aeiou")
        slip = draw.choice(
            [
                next_one,
                next_one + one,
                one * 2 + next_one,
                one + vowel + next_one,
                one + next_one * 3,
            ]
        )
        text = text[:at] + slip + text[at + 2 :]
        copies.append(_shifted(record | {"text": text}, text, at, len(slip) - 2))
    return copies


def _judging_words(record: Record) -> list[tuple[int, int]]:
    spans: list[Any] = [span for label in record["opinions"] for span in label["opinion_words"]]
    return [
        (span["start"] + word.start(), span["start"] + word.end())
        for span in spans
        for word in re.finditer("[A-Za-z]{5,}", span["text"])
    ]


def _shifted(value: Any, text: str, at: int, change: int) -> Any:
    """With every offset after `at` moved."""
    if isinstance(value, list):
        return [_shifted(item, text, at, change) for item in value]
    if not isinstance(value, dict):
        return value
    if "start" not in value:
        return {key: _shifted(item, text, at, change) for key, item in value.items()}
    start, end = (value[key] + change * (value[key] > at) for key in ("start", "end"))
    return value | {"start": start, "end": end, "text": text[start:end]}

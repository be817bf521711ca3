"""Our labels of real sentences, joined with their text, which is not in the repository."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.datasets import ROOT
from spacy_absa.data.record import Label, Record, merge_labels, placed
from spacy_absa.errors import UsageError

from .sources import Review, read_reviews

LABELS = ROOT / "corpus/real/labels.jsonl"
SECOND_READING = ROOT / "corpus/real/second-reading.jsonl"


def sentence_record(source: str, number: int, review: Review, start: int, end: int) -> Record:
    record: Record = {"id": f"{source}:{number}:{start}", "text": review.text[start:end]}
    if review.question:
        record["question"] = review.question
    return record


def read_labels(path: Path = LABELS) -> Iterator[tuple[str, Record]]:
    """Each sentence's part, and its record."""
    for line in map(json.loads, path.read_text("utf-8").splitlines()):
        source, number = line["source"], line["review"]
        review = read_reviews(source)[number]
        record = sentence_record(source, number, review, *line["span"])
        if zlib.crc32(record["text"].encode()) != line["crc32"]:
            raise UsageError(f"{record['id']} is not the sentence that was labelled.")
        labels = [_label(record["text"], it) for it in line["opinions"]]
        topics = {_key(it): its["topic"] for it, its in zip(labels, line["opinions"], strict=True)}
        record["opinions"] = merge_labels(labels)
        record["meta"] = {
            "topics": [topics[_key(label)] for label in record["opinions"]],
            "mentions": line.get("mentions", []),
        }
        yield review.part, record


def _key(label: Label) -> str:
    return repr((label["target"], label["aspect"], label["polarity"]))


def _label(text: str, stored: dict[str, Any]) -> Label:
    return {
        "target": stored["target"] and placed(text, *stored["target"]),
        "aspect": stored["aspect"],
        "polarity": stored["polarity"],
        "opinion_words": [placed(text, *span) for span in stored["opinion_words"]],
        "request": stored["request"],
    }

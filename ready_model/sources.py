"""The real text that the ready model may learn from: the training parts of the open sets."""

import csv
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from benchmarks.datasets import DATASETS, ROOT, fetch, load_parts

DOWNLOADS = ROOT / "assets/downloads"
ROAST = [name for name in DATASETS if name.startswith("roast_")]
DMASTE = [name for name in DATASETS if name.startswith("dmaste_")]
SOURCES = [*ROAST, *DMASTE, "mams_terms", "cebab", "nhs"]

UNSPLIT = json.loads((ROOT / "ready_model/sources.json").read_text())
# The file abbreviates the follow-up to the Friends and Family Test's rating.
_NHS_QUESTIONS = {"FFT Why?": "Please can you tell us why you gave your answer?"}


class Review(NamedTuple):
    """Texts with the same `writer` belong to the same part."""

    text: str
    writer: str
    question: str | None = None
    is_edit: bool = False

    @property
    def part(self) -> str:
        return part_of(self.writer)


def part_of(writer: str) -> str:
    return {0: "test", 1: "dev"}.get(zlib.crc32(writer.encode()) % 10, "train")


def wording(text: str) -> str:
    """The same for two copies of a text, however they were cased and tokenised."""
    return re.sub(r"[\W_]", "", text.lower())


@cache
def benchmark_wordings() -> set[str]:
    """The sentences of every benchmark, none of which may reach the shipped weights."""
    names = [name for name in DATASETS if name not in SOURCES and not name.startswith("mams")]
    parts = (part for name in names for part in load_parts(name, DOWNLOADS).values())
    return {wording(row.record["text"]) for part in parts for row in part} - {""}


@cache
def read_reviews(source: str) -> list[Review]:
    """In the order of the published file, so that a number finds a review again."""
    return list({"nhs": _nhs, "cebab": _cebab}.get(source, lambda: _with_opinions(source))())


def nhs_answers() -> list[dict[str, str]]:
    with fetch(UNSPLIT["nhs"], "answers.csv", DOWNLOADS).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _nhs() -> Iterator[Review]:
    for row in nhs_answers():
        question = _NHS_QUESTIONS.get(row["FFT question"], " ".join(row["FFT question"].split()))
        yield Review(row["FFT answer"], row["Respondent ID"], question)


def _cebab() -> Iterator[Review]:
    with zipfile.ZipFile(fetch(UNSPLIT["cebab"], "CEBaB-v1.1.zip", DOWNLOADS)) as archive:
        for text in json.loads(archive.read("CEBaB-v1.1/train_inclusive.json")):
            yield Review(text["description"], text["original_id"], is_edit=not text["is_original"])


def _with_opinions(source: str) -> Iterator[Review]:
    for row in load_parts(source, DOWNLOADS)["train"]:
        yield Review(row.record["text"], wording(row.record["text"]))

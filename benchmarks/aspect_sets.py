"""Test sets for aspects that are given by name, and their measure."""

import csv
import json
import os
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from spacy_absa.data.record import Label, Record
from spacy_absa.data.scoring import Tally
from spacy_absa.errors import UsageError
from spacy_absa.models.detection import label_words

from .datasets import ROOT, fetch, load_parts

_DOWNLOADS = ROOT / "assets/downloads"
_OPOSUM = json.loads((ROOT / "benchmarks/oposum.json").read_text())
_SAMPLE = 200

# An aspect, and a polarity if the set has any.
Pair = tuple[str, str | None]


class Item(NamedTuple):
    text: str
    gold: set[Pair]


class Scheme(NamedTuple):
    names: list[str]
    items: list[Item]
    has_polarity: bool = True

    def pairs(self, labels: list[Label]) -> set[Pair]:
        return {
            (label["aspect"] or "", label["polarity"] if self.has_polarity else None)
            for label in labels
            if label["aspect"] in self.names
        }


def laptop_file(name: str) -> Path:
    if "SPACY_ABSA_DATA" not in os.environ:
        raise UsageError(f"Set SPACY_ABSA_DATA to a folder that holds aspects/{name}.")
    return Path(os.environ["SPACY_ABSA_DATA"], "aspects", name)


def laptop_records(part: str) -> list[Record]:
    """With the users' aspects, and without the sentences that have a category outside them."""
    with laptop_file("laptops.tsv").open(newline="") as file:
        names = {row["category"]: row["aspect"] for row in csv.DictReader(file, delimiter="\t")}
    records = [row.record for row in load_parts("acos_laptop", _DOWNLOADS)[part]]
    for label in (label for record in records for label in record["opinions"]):
        label["aspect"] = names.get(label["aspect"] or "")
    return [record for record in records if all(it["aspect"] for it in record["opinions"])]


def _laptops(part: str) -> Scheme:
    names = {it["aspect"] or "" for record in laptop_records("train") for it in record["opinions"]}
    scheme = Scheme(sorted(names), [])
    items = [Item(it["text"], scheme.pairs(it["opinions"])) for it in laptop_records(part)]
    return scheme._replace(items=items)


def _restaurants(part: str) -> Scheme:
    parts = load_parts("rest16", _DOWNLOADS)
    names = {label_words(it["aspect"]) for row in parts["train"] for it in row.record["opinions"]}
    items = [
        Item(row.record["text"], {(label_words(it["aspect"]), it["polarity"]) for it in labels})
        for row in parts[part]
        if (labels := row.record["opinions"])
    ]
    return Scheme(sorted(names), items)


def _products(part: str) -> Iterator[Scheme]:
    for file in (file for file in _OPOSUM["files"] if Path(file).stem == part):
        header, *lines = fetch(_OPOSUM, file, _DOWNLOADS).read_text("utf-8").splitlines()
        names = [None if name == "None" else label_words(name) for name in header.split("|")]
        items = [
            Item(text, {(name, None) for at in numbers.split() if (name := names[int(at)])})
            for text, _, numbers in (line.rpartition("\t") for line in lines if "\t" in line)
        ]
        yield Scheme([*filter(None, names)], items, has_polarity=False)


def load_sets(part: str) -> dict[str, list[Scheme]]:
    return {
        "laptop": [_laptops(part)],
        "rest16": [_restaurants(part)],
        "oposum": [*_products(part)],
    }


def sampled(schemes: list[Scheme]) -> list[Scheme]:
    """200 seeded texts of a set, shared evenly between its schemes."""
    counts = [len(range(first, _SAMPLE, len(schemes))) for first in range(len(schemes))]
    return [
        scheme._replace(items=random.Random(0).sample(scheme.items, count))
        for scheme, count in zip(schemes, counts, strict=True)
    ]


def mean_f(schemes: list[Scheme], answers: Sequence[Sequence[set[Pair]]]) -> float:
    """Each scheme's F1 over the sets of pairs of its texts, and the mean of those."""
    scores = []
    for scheme, of_scheme in zip(schemes, answers, strict=True):
        tally = Tally()
        for (_, gold), ours in zip(scheme.items, of_scheme, strict=True):
            tally.add(len(gold & ours), len(gold - ours), len(ours - gold))
        scores.append(tally.scores("pair")["pair_f"] or 0)
    return mean(scores)

"""Reviews whose figures can be worked out by hand."""

import base64
import gzip
import json
import re

from spacy_absa.data.record import Row
from spacy_absa.insights.summary import Summary
from spacy_absa.insights.survey import Columns, take_survey
from tests.samples import label


def review(text, *opinions, **meta):
    return {"text": text, "meta": meta, "opinions": list(opinions)}


def alike(count, target, aspect, polarity, word, **meta):
    """Different texts that hold the same opinion."""
    visit = " ".join(map(str, meta.values()))
    opinion = label(target, aspect, polarity, word)
    return [
        review(f"The {target} was {word} ({visit} {n}).", opinion, **meta) for n in range(count)
    ]


def survey_of(records, by=(), date=None, rating=None, order=None):
    rows = [Row(f"line {number}", record) for number, record in enumerate(records, start=1)]
    return take_survey(rows, "results.jsonl", Columns(tuple(by), date, rating), order)


def summary_of(records, by=(), date=None, rating=None, embed=None):
    return Summary(survey_of(records, by, date, rating), embed)


def data_in(page):
    packed = re.search('id="data">(.*?)<', page.read_text("utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


NORTH = {"shop": "North", "day": "2024-01-10"}
SOUTH = {"shop": "South", "day": "2024-03-05"}
CAFE = [
    review(
        "Great pizza, but the waiter was rude.",
        label("pizza", "food", "positive", "Great"),
        label("waiter", "service", "negative", "rude"),
        **NORTH,
    ),
    review("The Pizzas were great.", label("Pizzas", "food", "positive", "great"), **NORTH),
    review("The pizza was cold.", label("pizza", "food", "negative", "cold"), **SOUTH),
    review("The pizza was okay.", label("pizza", "food", "neutral", "okay"), **SOUTH),
    review("Rude waiters.", label("waiters", "service", "negative", "Rude"), **SOUTH),
    review("Far too dear.", label(None, "price", "negative", "too dear"), shop="south", day=""),
    review("We came on Monday.", **NORTH),
    review("  ", **NORTH),
    {"text": "?", "error": "line 9: too long"},
]

"""A few labelled texts that cover every shape of opinion."""

import json
from pathlib import Path

ROOT = Path(__file__).parent.parent


def label(target, aspect, polarity, *words):
    return {"target": target, "aspect": aspect, "polarity": polarity, "opinion_words": list(words)}


SAMPLES = [
    {
        "text": "The fish curry was tasty but pricey.",
        "opinions": [
            label("fish curry", "food", "positive", "tasty"),
            label("fish curry", "price", "negative", "pricey"),
        ],
    },
    {
        "text": "Stale bread and soggy, bland rice.",
        "opinions": [
            label("bread", "food", "negative", "Stale"),
            label("rice", "food", "negative", "soggy", "bland"),
        ],
    },
    {"text": "Far too expensive.", "opinions": [label(None, "price", "negative", "too expensive")]},
    {"text": "We came on a Monday.", "opinions": []},
    {
        "text": "Our waiter was lovely!",
        "opinions": [label("waiter", "service", "positive", "lovely")],
    },
]
TEXTS = [record["text"] for record in SAMPLES]


def without(records, *fields):
    def strip(opinion):
        return {key: value for key, value in opinion.items() if key not in fields}

    return [{**record, "opinions": [*map(strip, record["opinions"])]} for record in records]


def summary(doc):
    """The Doc's opinions in the shape of `label`."""
    return [
        label(op.target and op.target.text, op.aspect, op.polarity, *map(str, op.opinion_words))
        for op in doc._.opinions
    ]


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def parse_jsonl(text):
    return [json.loads(line) for line in text.splitlines()]

"""Zero-shot classification with bart-large-mnli, which is what a user would pick instead."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

from .aspect_sets import Pair, Scheme, load_sets, mean_f, sampled
from .processes import ASSETS, RESULTS, provenance, save

MODEL = "facebook/bart-large-mnli"

# The run takes half an hour, so each answer is kept.
_ANSWERS = ASSETS / "nli-answers.jsonl"

Chances = dict[str, float]

# It gets whichever of these serves it best on each set.
_RULES: dict[str, Callable[[Chances], list[str]]] = {
    "the likeliest": lambda it: [max(it, key=it.__getitem__)],
    "all above 0.5": lambda it: [name for name in it if it[name] > 0.5],
    "all above 0.9": lambda it: [name for name in it if it[name] > 0.9],
    "the likeliest above 0.5": lambda it: [
        name for name in it if 0.5 < it[name] == max(it.values())
    ],
    "the likeliest above 0.9": lambda it: [
        name for name in it if 0.9 < it[name] == max(it.values())
    ],
}


@cache
def _classifier() -> Any:
    from transformers import pipeline

    return pipeline("zero-shot-classification", MODEL, batch_size=20)


def classify(text: str, scheme: Scheme) -> tuple[Chances, str | None]:
    """The chance of each aspect, and the text's polarity."""
    topics = _classifier()(
        text, scheme.names, hypothesis_template="This review is about {}.", multi_label=True
    )
    chances = dict(zip(topics["labels"], topics["scores"], strict=True))
    if not scheme.has_polarity:
        return chances, None
    tone = _classifier()(text, ["positive", "negative"], hypothesis_template="This review is {}.")
    return chances, tone["labels"][0]


def _answers(scheme: Scheme) -> list[tuple[Chances, str | None]]:
    _ANSWERS.touch()
    kept = dict(map(json.loads, _ANSWERS.read_text().splitlines()))
    keys = [f"{scheme.names} {item.text}" for item in scheme.items]
    for key, item in zip(keys, scheme.items, strict=True):
        if key not in kept:
            kept[key] = classify(item.text, scheme)
            with _ANSWERS.open("a") as file:
                print(json.dumps([key, kept[key]]), file=file)
    return [kept[key] for key in keys]


def _best_rule(schemes: list[Scheme]) -> dict[str, Any]:
    answers = [*map(_answers, schemes)]

    def pairs(rule: str) -> list[list[set[Pair]]]:
        return [
            [{(name, tone) for name in _RULES[rule](chances)} for chances, tone in of_scheme]
            for of_scheme in answers
        ]

    score, rule = max((mean_f(schemes, pairs(rule)), rule) for rule in _RULES)
    return {"f": round(score, 4), "rule": rule}


if __name__ == "__main__":
    scores = {name: _best_rule(sampled(schemes)) for name, schemes in load_sets("test").items()}
    save(provenance() | {"test": scores}, RESULTS / "aspects/nli.json")
    print(scores)

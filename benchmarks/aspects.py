"""Aspects by name, with no training: `python -m benchmarks.aspects`."""

import random
from collections import defaultdict
from typing import cast

import typer
from spacy.language import Language

import spacy_absa
from spacy_absa.data.aspects import Aspect
from spacy_absa.data.record import span_text
from spacy_absa.doc.records import to_label
from spacy_absa.formats.aspects import read_aspects
from spacy_absa.pipeline.detector import TASDDetector

from .aspect_sets import Pair, Scheme, laptop_file, laptop_records, load_sets, mean_f, sampled
from .processes import RESULTS, provenance, save

_EXAMPLES = 50


def with_examples(aspects: list[Aspect], seed: int = 0) -> list[Aspect]:
    """Opinions of the training part, each as its target and words, or its sentence without any."""
    opinions = [(it["text"], label) for it in laptop_records("train") for label in it["opinions"]]
    examples = defaultdict(list)
    for text, label in random.Random(seed).sample(opinions, _EXAMPLES):
        spans = [span for span in (label["target"], *label["opinion_words"]) if span]
        examples[label["aspect"]].append(" ".join(map(span_text, spans)) or text)
    return [aspect._replace(examples=tuple(examples[aspect.name])) for aspect in aspects]


def _answers(nlp: Language, scheme: Scheme, aspects: list[Aspect] | None) -> dict[str, set[Pair]]:
    cast(TASDDetector, nlp.get_pipe("tasd_detector")).name_aspects(aspects or scheme.names)
    docs = nlp.pipe(item.text for item in scheme.items)
    return {doc.text: scheme.pairs([*map(to_label, doc._.opinions)]) for doc in docs}


def measure(nlp: Language, part: str) -> dict[str, dict[str, float]]:
    """F1 on each whole set, and on the sample that the zero-shot classifier gets."""
    sets, described = load_sets(part), read_aspects(laptop_file("laptops.yaml"))
    runs = {name: (schemes, None) for name, schemes in sets.items()} | {
        "laptop_described": (sets["laptop"], described),
        "laptop_examples": (sets["laptop"], with_examples(described)),
    }
    scores = {}
    for name, (schemes, aspects) in runs.items():
        answers = [_answers(nlp, scheme, aspects) for scheme in schemes]

        def f(some: list[Scheme], answers: list[dict[str, set[Pair]]] = answers) -> float:
            pairs = zip(some, answers, strict=True)
            return round(mean_f(some, [[by[it.text] for it in one.items] for one, by in pairs]), 4)

        scores[name] = {"f": f(schemes)} | (
            {"sample_f": f(sampled(schemes))} if part == "test" else {}
        )
    return scores


def main(part: str = "test", model: str = "ready") -> None:
    scores = measure(spacy_absa.load(model, disable=["towe_tagger"]), part)
    if (part, model) == ("test", "ready"):
        save(provenance() | {"test": scores}, RESULTS / "aspects/ready.json")
    print(scores)


if __name__ == "__main__":
    typer.run(main)

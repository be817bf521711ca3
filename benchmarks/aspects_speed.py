"""Aspects by name against zero-shot classification, in time. Run it on a quiet machine."""

import time
from collections.abc import Callable

import spacy_absa

from .aspect_sets import load_sets, sampled
from .aspects_nli import MODEL, classify
from .processes import RESULTS, provenance, save

# It takes seconds for each.
_TEXTS_FOR_NLI = 12


def _rate(analyse: Callable[[list[str]], object], texts: list[str]) -> float:
    analyse(["A first text loads the model."])
    started = time.perf_counter()
    analyse(texts)
    return round(len(texts) / (time.perf_counter() - started), 2)


if __name__ == "__main__":
    (scheme,) = sampled(load_sets("test")["laptop"])
    texts, nlp = [item.text for item in scheme.items], spacy_absa.load(aspects=scheme.names)
    rates = {
        "Ours": _rate(lambda some: list(nlp.pipe(some)), texts),
        MODEL: _rate(lambda some: [classify(it, scheme) for it in some], texts[:_TEXTS_FOR_NLI]),
    }
    save(provenance() | {"sentences_a_second": rates}, RESULTS / "aspects/speed.json")
    print(rates)

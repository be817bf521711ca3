"""How well discovered aspects agree with gold categories: `python -m benchmarks.discover`."""

import json
from pathlib import Path
from statistics import mean
from typing import Any, cast

import typer
from sklearn.metrics import adjusted_mutual_info_score
from spacy.language import Language

import spacy_absa
from spacy_absa.analysis.discovery import hear, propose_aspects
from spacy_absa.data.record import Row
from spacy_absa.pipeline.detector import TASDDetector

from .datasets import load_parts
from .processes import ASSETS, RESULTS, measure, provenance, save, script

SETS = ("rest16", "acos_laptop")
SEEDS = range(3)


def sentences(name: str, part: str) -> list[Row]:
    """Those that have one gold category, since a topic model gives a sentence one topic."""
    rows = load_parts(name, ASSETS / "downloads")[part]
    return [row for row in rows if len({it["aspect"] for it in row.record["opinions"]}) == 1]


def agreement(rows: list[Row], groups: list[Any]) -> float:
    gold = [row.record["opinions"][0]["aspect"] for row in rows]
    return round(adjusted_mutual_info_score(gold, groups), 4)


def _ours(nlp: Language, rows: list[Row]) -> dict[str, Any]:
    """A sentence gets the aspect of its surest opinion. Those without any are a group too."""
    detector = cast(TASDDetector, nlp.get_pipe("tasd_detector"))
    detector.name_aspects(None)
    heard, scores, counts = hear(nlp, rows), [], []
    for seed in SEEDS:
        aspects = [proposal.aspect for proposal in propose_aspects(nlp, heard, seed).proposals]
        detector.name_aspects(aspects)
        docs = nlp.pipe((row.record["text"] for row in rows), disable=["towe_tagger"])
        surest = (max(doc._.opinions, key=lambda it: it.score, default=None) for doc in docs)
        scores.append(agreement(rows, [opinion.aspect if opinion else "" for opinion in surest]))
        counts.append(len(aspects))
    return {
        "sentences": len(rows),
        "ami": round(mean(scores), 4),
        "seeds": scores,
        "groups": counts,
    }


def _bertopic(python: Path, sets: dict[str, list[Row]]) -> dict[str, Any]:
    """Its defaults, and whichever setting serves it best on these very sentences."""
    asked, answered = ASSETS / "bertopic-texts.json", ASSETS / "bertopic-topics.json"
    texts = {name: [row.record["text"] for row in rows] for name, rows in sets.items()}
    save({"seeds": [*SEEDS], "texts": texts}, asked)
    measure(python, *script("discover_bertopic"), asked, answered)
    results = {}
    for name, runs in json.loads(answered.read_text()).items():
        scores = {
            setting: round(mean(agreement(sets[name], topics) for topics in of_seeds), 4)
            for setting, of_seeds in runs.items()
        }
        best = max(scores, key=scores.__getitem__)
        results[name] = {"ami": scores[best], "best": best, "settings": scores}
    return results


def main(part: str = "test", bertopic: Path | None = None) -> None:
    """With --bertopic, the Python of an environment that has it, measures that instead."""
    sets = {name: sentences(name, part) for name in SETS}
    if bertopic:
        scores = _bertopic(bertopic, sets)
    else:
        nlp = spacy_absa.load()
        scores = {name: _ours(nlp, rows) for name, rows in sets.items()}
    if part == "test":
        system = "bertopic" if bertopic else "ready"
        save(provenance() | {"test": scores}, RESULTS / f"discover/{system}.json")
    print(scores)


if __name__ == "__main__":
    typer.run(main)

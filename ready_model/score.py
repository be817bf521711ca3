"""Scores for the model card: `python -m ready_model.score`. It never trained on these parts."""

import json
from pathlib import Path
from statistics import mean
from typing import cast

import typer
from spacy.language import Language

import spacy_absa
from benchmarks.datasets import load_parts
from benchmarks.measures import Texts
from benchmarks.processes import RESULTS, provenance, save
from spacy_absa.analysis.batches import analyze_texts
from spacy_absa.data.record import Label, Record, Row
from spacy_absa.data.scoring import score_opinions
from spacy_absa.doc.records import scored_texts
from spacy_absa.ready.catalogue import MULTILINGUAL, READY, model_path
from spacy_absa.training.corpus import make_examples
from spacy_absa.training.evaluation import predict

from .cases import CASES, answer, holds
from .labels import SECOND_READING, read_labels
from .mabsa import LANGUAGES, read_mabsa
from .measures import has, hearing, request_f, share
from .sources import DOWNLOADS, nhs_answers, read_reviews

PUBLIC_SETS = ("rest16", "acos_laptop", "aste_14res")


def analysed(nlp: Language, records: list[Record]) -> Texts:
    rows = [Row("", record) for record in records]
    return scored_texts(predict(nlp, make_examples(nlp, Path("test"), rows)))


def on_public_sets(nlp: Language, part: str) -> dict[str, dict[str, float]]:
    scores = {
        name: hearing(analysed(nlp, [row.record for row in load_parts(name, DOWNLOADS)[part]]))
        for name in PUBLIC_SETS
    }
    pair = scores["rest16"], scores["acos_laptop"]
    return scores | {"mean": {key: mean(each[key] for each in pair) for key in pair[0]}}


def on_nhs(nlp: Language, part: str) -> dict[str, float]:
    """The published sentiment of an answer runs from 1, best, to 5."""
    answers = [*zip(read_reviews("nhs"), nhs_answers(), strict=True)]

    def complaints(*sentiments: str) -> float:
        records: list[Record] = [
            {"text": review.text, "question": review.question or "", "opinions": []}
            for review, row in answers
            if review.part == part and row["Comment sentiment"] in sentiments
        ]
        return share([has(ours, "negative") for _, ours in analysed(nlp, records)])

    return {"complaints_found": complaints("4", "5"), "false_complaints": complaints("1")}


def against_our_labels(texts: Texts) -> dict[str, float]:
    exact = score_opinions(texts, {"target", "aspect", "polarity"}, ["tasd"])["tasd_f"] or 0
    return hearing(texts) | {"tasd_f": exact, "request_f": request_f(texts)}


def score(nlp: Language, part: str) -> dict[str, dict[str, float]]:
    own = [record for its_part, record in read_labels() if its_part == part]
    return on_public_sets(nlp, part) | {
        "nhs": on_nhs(nlp, part),
        "own": against_our_labels(analysed(nlp, own)),
    }


def agreement() -> dict[str, float]:
    """A second reading of some sentences, scored against the first."""
    first = {record["id"]: record["opinions"] for _, record in read_labels()}
    second = (record for _, record in read_labels(SECOND_READING))
    return against_our_labels([(first[record["id"]], record["opinions"]) for record in second])


def try_cases(nlp: Language) -> list[dict[str, object]]:
    return [
        {
            "kind": case.kind,
            "question": case.question,
            "text": case.text,
            "found": [f"{op.target or 'implicit'}: {op.aspect}, {op.polarity}" for op in opinions],
            "holds": holds(case, opinions),
        }
        for case in CASES
        for opinions in [answer(nlp, case)]
    ]


def in_other_languages(nlp: Language, part: str) -> dict[str, dict[str, float]]:
    def heard(records: list[Record]) -> dict[str, float]:
        found = cast(list[list[Label]], analyze_texts(nlp, [it["text"] for it in records]))
        gold = [record["opinions"] for record in records]
        absent = sum(
            isinstance(target := label["target"], dict) and target["end"] > len(record["text"])
            for record in records
            for label in record["opinions"]
        )
        return hearing([*zip(gold, found, strict=True)]) | {"absent_targets": absent}

    scores = {lang: heard([*read_mabsa(lang, part)]) for lang in LANGUAGES}
    means = {key: mean(each[key] for each in scores.values()) for key in scores[LANGUAGES[0]]}
    spanish = [row.record for row in load_parts("rest16_es", DOWNLOADS)[part]]
    return scores | {"mabsa": means, "rest16_es": hearing(analysed(nlp, spanish))}


def main(name: str = READY) -> None:
    ready = spacy_absa.load(name)
    if name == READY:
        measured = score(ready, "test") | {"agreement": agreement()}
    else:
        measured = on_public_sets(ready, "test")
        measured |= in_other_languages(ready, "test") if name == MULTILINGUAL else {}
    result = {
        **provenance(),
        "bytes": sum(it.stat().st_size for it in model_path(name).rglob("*") if it.is_file()),
        "test": {data: {k: round(v, 4) for k, v in it.items()} for data, it in measured.items()},
        "cases": try_cases(ready),
    }
    save(result, RESULTS / f"ready/{name}.json")
    print(json.dumps(result["test"], indent=1))


if __name__ == "__main__":
    typer.run(main)

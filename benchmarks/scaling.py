"""Time and memory as the input grows: `python -m benchmarks.scaling FILE`."""

import typer

from spacy_absa.cli.messages import reports_errors
from spacy_absa.ready.catalogue import READY, model_path

from .processes import provenance, save
from .speed import SPEED, ReviewsArgument, analyze, job, probe, read_reviews, sentences_of


def _one_text(text: str) -> dict[str, float]:
    figures = probe(job("pipeline", model_path(READY)), [text], 1)
    return {"seconds": 1 / figures["sentences_a_second"], "peak_mb": figures["peak_mb"]}


def grow(path: ReviewsArgument) -> None:
    reviews = read_reviews(path)
    joined = "\n".join(reviews)
    inputs = {
        "10,000 reviews": analyze(reviews, 10_000),
        "10,000 reviews, two jobs": analyze(reviews, 10_000, jobs=2),
        "100,000 reviews": analyze(reviews, 100_000),
        "One text of 50,000 characters": _one_text(joined[:50_000]),
        "One text of 500,000 characters": _one_text(joined[:500_000]),
    }
    sentences = len(sentences_of(reviews[:10_000]))
    save({**provenance(), "sentences": sentences, "inputs": inputs}, SPEED / "scaling.json")


if __name__ == "__main__":
    typer.run(reports_errors(grow))

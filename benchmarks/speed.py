"""The ready model beside other systems: `python -m benchmarks.speed FILE`."""

import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import torch
import typer

from spacy_absa.cli.messages import reports_errors, say
from spacy_absa.formats import read_texts, write_records
from spacy_absa.ready.catalogue import ACCURATE, MULTILINGUAL, READY, model_path
from spacy_absa.ready.topics import common_topics
from spacy_absa.text.passages import split_passages
from spacy_absa.text.tokenizer import blank_pipeline

from . import speed_models as models
from .datasets import ROOT
from .processes import RESULTS, SPACY_ABSA, measure, provenance, save, script, setfit_python
from .speed_probe import SHORT_TEXT

SPEED = RESULTS / "speed"
ReviewsArgument = Annotated[Path, typer.Argument(help="A file of restaurant reviews.")]

_REVIEWS = 250
_ASPECTS = 50
# The slow systems get a part of the sentences, and other ones in each run.
_SENTENCES_A_RUN = {ACCURATE: 400, "SetFit ABSA": 200, "TAS-BERT": 60}
_RUNS = 3
FIRST_RELEASE = "9e4f18d"


def read_reviews(path: Path) -> list[str]:
    return [row.record["text"] for row in read_texts(path)]


def sentences_of(reviews: list[str]) -> list[str]:
    return [
        doc[start:end].text
        for doc in blank_pipeline("en").pipe(reviews)
        for start, end in dict.fromkeys(passage.sentence for passage in split_passages(doc))
    ]


def _without_repeats(reviews: list[str]) -> Iterator[str]:
    """A sentence that repeats is encoded once, which would flatter us."""
    seen: set[str] = set()
    for review in reviews:
        own = [" ".join(sentence.lower().split()) for sentence in sentences_of([review])]
        if len(set(own) - seen) == len(own):
            seen.update(own)
            yield review


def job(kind: str, model: Path, code: Path = ROOT, **detector: Any) -> dict[str, Any]:
    config = {f"components.tasd_detector.{key}": value for key, value in detector.items()}
    return {"kind": kind, "model": str(model), "code": str(code), "config": config}


def _systems(tas_bert: bool) -> dict[str, Callable[[], dict[str, Any]]]:
    """Most need a model to be made first, so a job is put together only when it is wanted."""

    def first_release() -> dict[str, Any]:
        code = models.release(FIRST_RELEASE)
        return job("pipeline", code / "spacy_absa/en_ready", code)

    ready = model_path(READY)
    aspects = [topic.name for topic in common_topics()[0][:_ASPECTS]]
    float32: dict[str, Any] = {"model.tok2vec.precision": "float32"}
    # The threshold keeps untrained heads from saying yes to half of the pairs.
    slowest = {"TAS-BERT": lambda: job("pipeline", models.tas_bert(), threshold=1.0)}
    return {
        "ready": lambda: job("pipeline", ready),
        f"ready with {_ASPECTS} named aspects": lambda: job("pipeline", ready, aspects=aspects),
        "ready, float32": lambda: job("pipeline", ready, **float32),
        MULTILINGUAL: lambda: job("pipeline", model_path(MULTILINGUAL), aspects=aspects),
        ACCURATE: lambda: job("pipeline", model_path(ACCURATE)),
        f"release {FIRST_RELEASE}": first_release,
        "bare encoder, int8": lambda: job("bare", ready),
        "bare encoder, int8, CTranslate2": lambda: job("ctranslate2", models.ctranslate2()),
        "SetFit ABSA": lambda: job("setfit", models.setfit()),
        **(slowest if tas_bert else {}),
    }


def probe(job: dict[str, Any], texts: list[str], sentences: int) -> dict[str, float]:
    python = setfit_python() if job["kind"] in ("setfit", "ctranslate2") else sys.executable
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder, "job.json")
        work = {"texts": texts, "sentences": sentences, "threads": torch.get_num_threads()}
        exchange.write_text(json.dumps(job | work | {"launched": time.time()}))
        usage = measure(python, *script("speed_probe"), exchange)
        return {**json.loads(exchange.read_text()), "peak_mb": usage.peak_mb}


def analyze(reviews: list[str], count: int, jobs: int = 1) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "reviews.jsonl"), Path(folder, "opinions.jsonl")
        write_records(({"text": text} for text in islice(cycle(reviews), count)), source)
        return measure(*SPACY_ABSA, "analyze", source, "-o", output, "--jobs", jobs)._asdict()


def _medians(runs: list[dict[str, float]]) -> dict[str, float]:
    return {key: round(median(run[key] for run in runs), 3) for key in runs[0]}


def _commands(reviews: list[str]) -> dict[str, dict[str, float]]:
    turns = [
        (measure(sys.executable, "-c", "import spacy")._asdict(), analyze([SHORT_TEXT], 1))
        for _ in range(_RUNS)
    ]
    return {
        "import spacy": _medians([importing for importing, _ in turns]),
        "analyze, one line": _medians([analyzing for _, analyzing in turns]),
        "analyze, 10,000 reviews": _medians([analyze(reviews, 10_000)]),
    }


def compare(
    path: ReviewsArgument,
    only: Annotated[list[str] | None, typer.Option(help="Systems whose names start so.")] = None,
    tas_bert: Annotated[bool, typer.Option(help="TAS-BERT too.")] = False,
) -> None:
    draw, every = random.Random(0), read_reviews(path)
    distinct = _without_repeats(draw.sample(every, len(every)))
    reviews, others = [*islice(distinct, _REVIEWS)], [*islice(distinct, _REVIEWS)]
    sentences = sentences_of(reviews)
    draw.shuffle(sentences)
    wanted = tuple(only or [""])
    systems = {name: make() for name, make in _systems(tas_bert).items() if name.startswith(wanted)}
    runs: dict[str, list[dict[str, float]]] = {name: [] for name in systems}
    # Taking turns spreads the machine's slow spells over all systems.
    for turn in range(_RUNS):
        for name, system in systems.items():
            if system["kind"] == "ctranslate2" or name in _SENTENCES_A_RUN:
                count = _SENTENCES_A_RUN.get(name)
                texts = sentences[turn::_RUNS][:count] if count else sentences
                figures = probe(system | {"other_texts": sentences_of(others)}, texts, len(texts))
            else:
                figures = probe(system | {"other_texts": others}, reviews, len(sentences))
            runs[name].append(figures)
            say(f"{name}: {figures}")
    result = {
        **provenance(),
        "reviews": len(reviews),
        "sentences": len(sentences),
        "systems": {name: _medians(own) for name, own in runs.items()},
        "commands": {} if only else _commands(every),
    }
    save(result, SPEED / f"systems-{result['machine']['instructions']}.json")


if __name__ == "__main__":
    typer.run(reports_errors(compare))

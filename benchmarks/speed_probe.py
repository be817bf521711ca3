"""Times one system in a process of its own, for `benchmarks.speed`. SetFit's Python runs it too.

python -I benchmarks/speed_probe.py JOB.json
"""

import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

SHORT_TEXT = "The noodles were lovely, but our waiter forgot us."
_WARM_UP_SECONDS = 1
_LEAST_SECONDS = 4

_Run = Callable[[], object]
_System = Callable[[list[str]], _Run]


def _load(job: dict[str, Any]) -> Any:
    sys.path.insert(0, job["code"])
    import spacy

    return spacy.load(job["model"], config=job["config"])


def _pipeline(job: dict[str, Any]) -> _System:
    nlp = _load(job)
    return lambda texts: lambda: sum(len(doc._.opinions) for doc in nlp.pipe(texts))


def _bare(job: dict[str, Any]) -> _System:
    """Our encoder on the pieces of all sentences at once, with nothing before or after it."""
    nlp = _load(job)

    from spacy_absa.models.piece_encoder import encoder_shims
    from spacy_absa.text.passages import split_passages

    model = nlp.get_pipe("tasd_detector").model
    encoder = next(node for node in model.walk() if node.name == "piece_encoder")
    pieces = encoder_shims(encoder)[0].pieces

    def prepare(texts: list[str]) -> _Run:
        passages = (passage for text in texts for passage in split_passages(nlp.make_doc(text)))
        return partial(encoder.predict, [*map(pieces.of_passage, passages)])

    return prepare


def _ctranslate2(job: dict[str, Any]) -> _System:
    """As our own engine does, it runs small passes of sorted sentences side by side."""
    import ctranslate2
    from tokenizers import Tokenizer

    encoder = ctranslate2.Encoder(
        job["model"], compute_type="int8", intra_threads=1, inter_threads=job["threads"]
    )
    tokenizer = Tokenizer.from_file(f"{job['model']}/tokenizer.json")
    tokenizer.no_padding()

    def prepare(texts: list[str]) -> _Run:
        pieces = sorted((tokenizer.encode(text).ids for text in texts), key=len, reverse=True)
        passes = [pieces[first : first + 16] for first in range(0, len(pieces), 16)]
        return lambda: [*ThreadPoolExecutor(job["threads"]).map(encoder.forward_batch, passes)]

    return prepare


def _setfit(job: dict[str, Any]) -> _System:
    from setfit import AbsaModel

    model = AbsaModel.from_pretrained(f"{job['model']}/aspect", f"{job['model']}/polarity")
    return lambda texts: lambda: model.predict(texts)


def _seconds(run: _Run) -> float:
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def _warm_up(prepare: _System, texts: list[str]) -> None:
    """Kernels are built for each new shape, a cost that a long job pays only at its start."""
    size, spent = 1, 0.0
    while spent < _WARM_UP_SECONDS and size < len(texts):
        spent += _seconds(prepare(texts[size : 2 * size]))
        size *= 2


def probe(job: dict[str, Any]) -> dict[str, float]:
    kinds = {"pipeline": _pipeline, "bare": _bare, "ctranslate2": _ctranslate2, "setfit": _setfit}
    prepare = kinds[job["kind"]](job)
    short = prepare([SHORT_TEXT])
    short()
    start_up = time.time() - job["launched"]
    latency = median(_seconds(short) for _ in range(15))
    _warm_up(prepare, job.get("other_texts", []))
    whole = prepare(job["texts"])
    times: list[float] = []
    while sum(times) < _LEAST_SECONDS:
        times.append(_seconds(whole))
    return {
        "sentences_a_second": job["sentences"] * len(times) / sum(times),
        "latency_ms": 1000 * latency,
        "start_up_seconds": start_up,
    }


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(json.dumps(probe(json.loads(path.read_text()))))

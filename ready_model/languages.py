"""The multilingual model's data and starting point: `python -m ready_model.languages`."""

import random

import spacy

from benchmarks.datasets import ROOT
from spacy_absa.data.record import Record, Row
from spacy_absa.ready.catalogue import MULTILINGUAL, READY_MODELS
from spacy_absa.training.corpus import make_examples
from spacy_absa.training.presets import load_preset

from .data import FOLDER, read_records, unseen, write_part
from .run_ons import run_ons
from .sources import part_of, wording

_ENGLISH, _ENGLISH_FIRST = 34_000, 14_000
_ENGLISH_FOR_TOPICS, _ENGLISH_FOR_DEV = 10_000, 1500
_PASSES = 2
_RUN_ONS_A_LANGUAGE = 100


def write_data() -> list[Record]:
    """Training sees an English sentence once, and each of the others twice."""
    train, dev, joined = [], [], []
    for path in sorted(ROOT.glob("corpus/languages/*.jsonl")):
        records = unseen(read_records(path))
        for record in records:
            # Each language names its topics in its own way.
            record["meta"]["domain"] = f"{path.stem}:{record['meta']['domain']}"
        dev += [it for it in records if part_of(wording(it["text"])) == "dev"]
        own = [it for it in records if part_of(wording(it["text"])) != "dev"]
        train += own
        unasked = [record for record in own if "question" not in record]
        joined += run_ons(unasked, _RUN_ONS_A_LANGUAGE, joints=(" ", ", "))

    def english(part: str, count: int) -> list[Record]:
        return random.Random(0).sample(read_records(FOLDER / f"{part}.jsonl"), count)

    every = english("final", _ENGLISH)
    first, later = every[:_ENGLISH_FIRST], every[_ENGLISH_FIRST:]
    write_part(f"{MULTILINGUAL}-english", first)
    write_part(MULTILINGUAL, later + train * _PASSES + joined)
    write_part(f"{MULTILINGUAL}-topics", english("broad", _ENGLISH_FOR_TOPICS) + train[::2])
    write_part(f"{MULTILINGUAL}-dev", english("dev", _ENGLISH_FOR_DEV) + dev)
    return first


def write_start(records: list[Record]) -> None:
    """The hub's encoder, with new heads for the corpus's labels."""
    settings = {
        "paths.encoder": READY_MODELS[MULTILINGUAL].encoder,
        # The preset's is for an encoder that has learned the task already.
        "components.tasd_detector.model.tok2vec.rate_scale": 0.25,
    }
    spacy.util.fix_random_seed(0)
    nlp = spacy.util.load_model_from_config(load_preset(MULTILINGUAL, settings), auto_fill=True)
    nlp.initialize(lambda: make_examples(nlp, FOLDER, [Row("", it) for it in records[::20]]))
    nlp.to_disk(FOLDER / f"{MULTILINGUAL}-start")


if __name__ == "__main__":
    write_start(write_data())

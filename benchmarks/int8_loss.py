"""What int8 costs in accuracy, and whether the batch matters: `python -m benchmarks.int8_loss`."""

from pathlib import Path
from typing import Any

import spacy

from spacy_absa.formats import read_labelled
from spacy_absa.ready.catalogue import READY, model_path
from spacy_absa.training.corpus import make_examples
from spacy_absa.training.evaluation import score_examples

from . import speed_models as models
from .datasets import prepare
from .processes import ASSETS, provenance, save
from .speed import SPEED


def _compare(model: Path, dataset: str, score: str) -> dict[str, Any]:
    prepare(dataset, ASSETS)
    test, figures = ASSETS / dataset / "test.jsonl", {}
    for precision in ("float32", "int8"):
        setting = {"components.tasd_detector.model.tok2vec.precision": precision}
        nlp = spacy.load(model, config=setting)
        examples = make_examples(nlp, test, read_labelled(test))
        figures[precision] = round(score_examples(nlp, examples)[score] or 0, 4)
    same = [nlp(it.text)._.opinions == it.predicted._.opinions for it in examples]
    return figures | {"same_alone": round(sum(same) / len(same), 4)}


if __name__ == "__main__":
    ready, trained = model_path(READY), models.from_curve("ready", 100) / "model-best"
    sets = {
        "Ready model, rest16: target and polarity": _compare(ready, "rest16", "tsd_f"),
        "Ready model, ACOS rest: with opinion words": _compare(ready, "acos_rest", "triplet_f"),
        "Trained on 100 sentences, rest16: with aspect": _compare(trained, "rest16", "tasd_f"),
    }
    save({**provenance(), "sets": sets}, SPEED / "int8.json")

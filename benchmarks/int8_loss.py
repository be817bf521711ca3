"""What int8 costs in accuracy, and how far it depends on the batch.

python -m benchmarks.export_loss
"""

from pathlib import Path

import spacy

from spacy_absa.formats import read_labelled

from . import speed_models as models
from .processes import ASSETS, provenance, save
from .run import score_model
from .speed import SPEED


def _share_unchanged(model: Path, test: Path) -> float:
    """Of the opinions found alone or in a batch, the share that is found both ways."""
    nlp, texts = spacy.load(model), [row.record["text"] for row in read_labelled(test)]
    alone, batched = (
        {
            (number, str(op.target), op.aspect, op.polarity, str(op.opinion_words))
            for number, doc in enumerate(nlp.pipe(texts, batch_size=size))
            for op in doc._.opinions
        }
        for size in (1, 256)
    )
    return round(2 * len(alone & batched) / (len(alone) + len(batched)), 4)


def _compare(original: Path, dataset: str, score: str) -> dict[str, float]:
    copy = models.exported(original, original.with_name("exported"))
    test = ASSETS / dataset / "test.jsonl"
    return {
        "float32": score_model(original, test, timed=False)["test"][score],
        "int8": score_model(copy, test, timed=False)["test"][score],
        "unchanged_by_batch": _share_unchanged(copy, test),
    }


if __name__ == "__main__":
    sets = {
        "TASD, rest16": _compare(models.trained("fast-rest16"), "rest16", "tasd_f"),
        "Quads, ACOS rest": _compare(models.trained("fast-acos_rest"), "acos_rest", "quad_f"),
    }
    save({**provenance(), "sets": sets}, SPEED / "export.json")

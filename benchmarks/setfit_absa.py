"""Trains SetFit's ABSA model and writes its predictions. It runs in SetFit's own environment.

python -I benchmarks/setfit_absa.py TRAIN.jsonl TEST.jsonl FOLDER STEPS SEED
"""

import json
import sys
from pathlib import Path
from typing import Any

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SPACY_MODEL = "en_core_web_md"


def _read(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _spans(records: list[Any]) -> list[dict[str, Any]]:
    distinct = dict.fromkeys(
        (record["text"], target["text"], target["start"], label["polarity"])
        for record in records
        for label in record["opinions"]
        if isinstance(target := label["target"], dict)
    )
    return [
        {"text": text, "span": span, "label": polarity, "ordinal": text[:start].count(span)}
        for text, span, start, polarity in distinct
    ]


def _predict(model: Any, texts: list[str]) -> list[dict[str, Any]]:
    """The steps of `model.predict`, which itself gives no offsets."""
    docs, candidates = model.aspect_extractor(texts)
    targets = model.aspect_model(docs, candidates)
    records = []
    for doc, places, names in zip(docs, targets, model.polarity_model(docs, targets), strict=True):
        labels = [
            {"target": {"start": doc[at].start_char, "end": doc[at].end_char}, "polarity": name}
            for at, name in zip(places, map(str, names), strict=True)
        ]
        records.append({"text": doc.text, "opinions": labels})
    return records


def main(train: Path, test: Path, folder: Path, steps: int, seed: int) -> None:
    from datasets import Dataset
    from setfit import AbsaModel, AbsaTrainer, TrainingArguments

    model = AbsaModel.from_pretrained(ENCODER, ENCODER, spacy_model=SPACY_MODEL)
    settings = TrainingArguments(
        output_dir=str(folder), max_steps=steps, seed=seed, save_strategy="no", report_to="none"
    )
    AbsaTrainer(model, settings, train_dataset=Dataset.from_list(_spans(_read(train)))).train()
    model.save_pretrained(folder / "aspect", folder / "polarity")
    records = _predict(model, [record["text"] for record in _read(test)])
    (folder / "predicted.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), *map(int, sys.argv[4:]))

"""Labelled files as spaCy Examples."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

import spacy
from spacy.language import Language
from spacy.training import Example

from ..data.names import respell
from ..data.record import Row
from ..doc.opinion import set_opinions
from ..doc.question import set_question
from ..doc.records import annotate
from ..errors import UsageError
from ..formats import read_labelled
from ..pipeline.loading import text_problem
from .audit import label_names
from .split import split_by_review


def labelled_only(path: Path, rows: list[Row]) -> list[Row]:
    """A text that names none of the `--terms` was not looked at, and may well hold opinions."""
    labelled = [
        row
        for row in rows
        if "opinions" in row.record and (row.record["opinions"] or row.record.get("mentions") != [])
    ]
    if not any(row.record["opinions"] for row in labelled):
        raise UsageError(f"{path} holds no labelled opinions.")
    return labelled


def make_examples(nlp: Language, path: Path, rows: list[Row]) -> list[Example]:
    examples = []
    for row in rows:
        text = row.record["text"]
        if problem := text_problem(nlp, text):
            raise UsageError(f"{path}, {row.place}: {problem}.")
        predicted = set_question(nlp.make_doc(text), row.record.get("question"))
        reference = annotate(predicted.copy(), row.record)
        # A tagger without a detector is scored on gold targets, and needs no others.
        set_opinions(predicted, [])
        examples.append(Example(predicted, reference))
    return examples


@spacy.registry.readers("spacy-absa.Corpus.v1")
def make_reader(
    train: str | None,
    dev: str | None,
    part: Literal["train", "dev"],
    format: str | None = None,
    target_label: str | None = None,
    opinion_label: str | None = None,
) -> Callable[[Language], list[Example]]:
    """Without a `dev` file, a tenth of the reviews in `train` are the dev part."""

    def rows_of(name: str) -> list[Row]:
        path = Path(name)
        rows = read_labelled(path, format, target_label=target_label, opinion_label=opinion_label)
        return labelled_only(path, rows)

    def read(nlp: Language) -> list[Example]:
        if dev and part == "dev":
            usual = label_names(rows_of(train) if train else [])
            return make_examples(nlp, Path(dev), list(respell(rows_of(dev), *usual)))
        if not train:
            raise UsageError("There is no training data. Set --paths.train to a labelled file.")
        rows = rows_of(train)
        return make_examples(
            nlp, Path(train), rows if dev else split_by_review(rows)[part == "dev"]
        )

    return read

"""Rows of text in, one record for each out, in order."""

from collections.abc import Iterable, Iterator

from spacy.language import Language

from .formats.docs import to_label
from .formats.record import Row
from .loading import predicted_fields, text_problem
from .opinion import get_opinions

_ROWS_A_BATCH = 256
_CHARACTERS_A_BATCH = 80_000


def analyze_rows(nlp: Language, rows: Iterable[Row]) -> Iterator[Row]:
    """Each row's record gains `opinions` or, where the row has a problem, `error`."""
    fields = predicted_fields(nlp)
    for batch in _batches(rows):
        for row in batch:
            row.problem = row.problem or text_problem(nlp, row.record["text"])
            if row.problem:
                row.record["error"] = f"{row.place}: {row.problem}"
        records = [row.record for row in batch if not row.problem]
        # Without the zone, the vocabulary grows with every new word.
        with nlp.memory_zone():
            docs = nlp.pipe((record["text"] for record in records), batch_size=_ROWS_A_BATCH)
            for record, doc in zip(records, docs, strict=True):
                record["opinions"] = [to_label(opinion, fields) for opinion in get_opinions(doc)]
        yield from batch


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    characters = 0
    for row in rows:
        batch.append(row)
        characters += len(row.record["text"])
        if len(batch) >= _ROWS_A_BATCH or characters >= _CHARACTERS_A_BATCH:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch

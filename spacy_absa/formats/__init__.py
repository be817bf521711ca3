"""File formats. Readers yield records and writers take them."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import UsageError
from . import acos, asqp, aste, docbin, jsonl, plain_text, semeval, towe
from .files import STANDARD_STREAM, read_lines, replacing
from .record import Record, Row

READERS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "jsonl": jsonl.read,
    "spacy": docbin.read,
    "semeval": semeval.read,
    "mams": semeval.read,
    "towe": towe.read,
    "aste": aste.read_sentences,
    "dmaste": aste.read_reviews,
    "asqp": asqp.read_sentences,
    "roast": asqp.read_reviews,
    "acos": acos.read,
}
WRITERS = ("jsonl", "spacy")

_BY_EXTENSION = {".jsonl": "jsonl", ".ndjson": "jsonl", ".spacy": "spacy", ".xml": "semeval"}
_BY_FIRST_LINE = {
    "jsonl": r"^\s*\{",
    "towe": r"^s_id\t|\\[BIO]\t",
    "acos": r"\t-?\d+,-?\d+ ",
    "dmaste": r"\]####",
    "aste": r"####\[\(\[",
    "asqp": r"""####\[\[["']""",
}


def read_labelled(path: Path, format_name: str | None = None) -> list[Row]:
    """Every row of a labelled file. The first one that cannot be read raises a UsageError."""
    name = (format_name or _detect(path)).lower()
    if name not in READERS:
        raise UsageError(f"Unknown format {format_name!r}. Choose from: {', '.join(READERS)}.")
    rows = list(READERS[name](path))
    if bad := [row for row in rows if row.problem]:
        others = f" {len(bad) - 1} more cannot be read either." if len(bad) > 1 else ""
        raise UsageError(f"{path}, {bad[0].place}: {bad[0].problem}.{others}")
    return rows


def read_texts(path: Path, text_column: str | None, id_column: str | None) -> Iterator[Row]:
    """Rows to analyse, as a stream. One that cannot be read has a `problem`."""
    if _named_format(path) == "jsonl":
        return jsonl.read_texts(path, text_column, id_column)
    if path.suffix.lower() != ".txt":
        raise UsageError(f"{path}: texts are read from .jsonl and .txt files.")
    if text_column or id_column:
        raise UsageError(f"{path}: a .txt file has one text a line and no columns.")
    return plain_text.read(path)


def output_format(path: Path, format_name: str | None = None) -> str:
    name = (format_name or _named_format(path) or "").lower()
    if name not in WRITERS:
        raise UsageError(f"{path}: the formats that can be written are .jsonl and .spacy.")
    return name


def write_records(
    records: Iterable[Record], path: Path, format_name: str | None = None, lang: str = "en"
) -> None:
    name = output_format(path, format_name)
    with _opened(path) as stream:
        if name == "spacy":
            docbin.write(records, stream, lang)
        else:
            jsonl.write(records, stream)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with replacing(path) as scratch, scratch.open("wb") as stream:
            yield stream


def _named_format(path: Path) -> str | None:
    return "jsonl" if path == STANDARD_STREAM else _BY_EXTENSION.get(path.suffix.lower())


def _detect(path: Path) -> str:
    if name := _named_format(path):
        return name
    for _, line in read_lines(path):
        for name, pattern in _BY_FIRST_LINE.items():
            if re.search(pattern, line):
                return name
    raise UsageError(f"{path}: cannot tell its format. Name it with --from: {', '.join(READERS)}.")

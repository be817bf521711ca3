"""Writing records in any format."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import UsageError
from . import docbin, jsonl
from .files import STANDARD_STREAM, named_format, replacing
from .record import Record

WRITERS = ("jsonl", "spacy")


def output_format(path: Path, format_name: str | None = None) -> str:
    name = (format_name or named_format(path) or "").lower()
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

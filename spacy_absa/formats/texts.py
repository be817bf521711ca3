"""Reading the texts to analyse."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import UsageError
from . import jsonl, plain_text
from .files import named_format
from .record import Row


def read_texts(path: Path, text_column: str | None, id_column: str | None) -> Iterator[Row]:
    """Rows to analyse, as a stream. One that cannot be read has a `problem`."""
    if named_format(path) == "jsonl":
        return jsonl.read_texts(path, text_column, id_column)
    if path.suffix.lower() != ".txt":
        raise UsageError(f"{path}: texts are read from .jsonl and .txt files.")
    if text_column or id_column:
        raise UsageError(f"{path}: a .txt file has one text a line and no columns.")
    return plain_text.read(path)

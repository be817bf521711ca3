"""Plain text: one text a line, blank lines included."""

from collections.abc import Iterator
from pathlib import Path

from .files import any_encoding, encoding_notes, read_lines
from .record import Row


def read(path: Path) -> Iterator[Row]:
    encoding = any_encoding(path)
    for number, line in read_lines(path, encoding):
        notes = encoding_notes(encoding) if number == 1 else []
        yield Row(f"line {number}", {"text": line}, notes=notes)

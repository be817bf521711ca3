"""Reading lines, and writing files that are whole or absent."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ..errors import UsageError
from .record import Record, Row

STANDARD_STREAM = Path("-")

_BY_EXTENSION = {".jsonl": "jsonl", ".ndjson": "jsonl", ".spacy": "spacy", ".xml": "semeval"}


def named_format(path: Path) -> str | None:
    return "jsonl" if path == STANDARD_STREAM else _BY_EXTENSION.get(path.suffix.lower())


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a UTF-8 file, or of standard input, without their line ends."""
    with nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb") as stream:
        lines = (line for chunk in stream for line in chunk.splitlines())
        for number, line in enumerate(lines, start=1):
            try:
                yield number, line.decode("utf-8-sig")
            except UnicodeDecodeError:
                raise UsageError(
                    f"{path}, line {number}: this is not UTF-8 text. Save the file as UTF-8."
                ) from None


def parse_lines(path: Path, parse: Callable[[str], Record | None]) -> Iterator[Row]:
    """A row for each line that is not blank. `parse` raises ValueError, or skips with None."""
    for number, line in read_lines(path):
        if not line.strip():
            continue
        try:
            record = parse(line)
        except ValueError as error:
            unread: Record = {"text": "", "meta": {"unread_line": line}}
            yield Row(f"line {number}", unread, problem=str(error))
        else:
            if record is not None:
                yield Row(f"line {number}", record)


def refuse_to_overwrite(output: Path, *inputs: Path) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise UsageError(f"{output} is also the input. Choose another name for the output.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the name `path` only if the block succeeds."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file to write.")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        scratch = Path(folder, path.name)
        yield scratch
        os.replace(scratch, path)

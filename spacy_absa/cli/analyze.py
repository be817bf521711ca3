from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from ..analysis import analyze_rows
from ..errors import UsageError
from ..formats import output_format, read_texts, write_records
from ..formats.files import STANDARD_STREAM, refuse_to_overwrite
from ..formats.record import Record, Row
from ..loading import load_pipeline, use_gpu
from .messages import GpuOption, progress, say


@dataclass
class _Summary:
    texts: int = 0
    opinions: int = 0
    failed: int = 0
    first_error: str | None = None

    def count(self, rows: Iterable[Row]) -> Iterator[Record]:
        for row in rows:
            self.texts += 1
            self.opinions += len(row.record.get("opinions", []))
            self.failed += "error" in row.record
            self.first_error = self.first_error or row.record.get("error")
            yield row.record


def analyze(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT", help=".jsonl, .txt (one text a line), or - for JSON Lines."
        ),
    ],
    model: Annotated[str, typer.Option(help="A trained pipeline: a folder or a package name.")],
    text_column: Annotated[str | None, typer.Option(help="The key that holds the text.")] = None,
    id_column: Annotated[str | None, typer.Option(help="The key that holds the id.")] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", help=".jsonl, .spacy, or - for JSON Lines.")
    ] = STANDARD_STREAM,
    gpu_id: GpuOption = -1,
) -> None:
    """Find the opinions in texts. Every row gets one result, in the order of the input."""
    output_format(output)
    refuse_to_overwrite(output, source)
    rows = read_texts(source, text_column, id_column)
    total = (
        _count_rows(source, read_texts(source, text_column, id_column))
        if source.is_file()
        else None
    )
    if source != STANDARD_STREAM:
        source.stat()
    use_gpu(gpu_id)
    nlp = load_pipeline(model)
    summary = _Summary()
    write_records(
        summary.count(progress(analyze_rows(nlp, rows), total)), output, lang=nlp.lang or "xx"
    )
    say(f"Found {summary.opinions:,} opinions in {summary.texts:,} texts.")
    if summary.failed:
        raise UsageError(
            f"{source}, {summary.first_error}. Rows that failed: {summary.failed:,}. "
            "Each keeps its place in the output, with an `error`."
        )


def _count_rows(source: Path, rows: Iterable[Row]) -> int:
    """Reading the file once beforehand also refuses a hopeless one before any slow work."""
    count, readable, first_problem = 0, False, None
    for row in rows:
        count += 1
        readable = readable or not row.problem
        first_problem = first_problem or f"{row.place}: {row.problem}"
    if count and not readable:
        raise UsageError(f"{source}, {first_problem}. No row can be read.")
    return count

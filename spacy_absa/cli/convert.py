from pathlib import Path
from typing import Annotated

import typer

from ..formats import WRITERS, output_format, read_labelled, write_records
from ..formats.files import refuse_to_overwrite
from ..formats.locate import blank_pipeline
from ..training.audit import describe_rows
from .messages import FromOption, progress, say


def convert(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="Labelled data.")],
    output: Annotated[
        Path, typer.Argument(metavar="OUTPUT", help=".jsonl, .spacy, or - for JSON Lines.")
    ],
    source_format: FromOption = None,
    to: Annotated[str | None, typer.Option(help=f"One of: {', '.join(WRITERS)}.")] = None,
    lang: Annotated[
        str, typer.Option(help="The language whose tokenizer makes a DocBin's Docs.")
    ] = "en",
) -> None:
    """Convert labelled data between formats."""
    output_format(output, to)
    refuse_to_overwrite(output, source)
    rows = read_labelled(source, source_format)
    for line in describe_rows(source, rows, blank_pipeline(lang)):
        say(line)
    write_records(progress((row.record for row in rows), len(rows)), output, to, lang)
    opinions = sum(len(row.record.get("opinions", [])) for row in rows)
    say(f"Wrote {len(rows):,} texts with {opinions:,} opinions.")

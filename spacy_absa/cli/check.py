from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ..data.names import NAME_FIELDS, respell
from ..data.record import Row
from ..errors import UsageError
from ..formats import read_rows
from ..text.tokenizer import blank_pipeline
from ..training.audit import count_labels, faults, findings, label_names
from ..training.corpus import labelled_only
from .messages import (
    DelimiterOption,
    EncodingOption,
    FromOption,
    HeaderRowOption,
    OpinionLabelOption,
    SheetOption,
    TargetLabelOption,
    sheet_options,
)
from .tables import table


def check(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="Labelled data.")],
    dev: Annotated[Path | None, typer.Option(help="Dev data to check against it.")] = None,
    source_format: FromOption = None,
    target_label: TargetLabelOption = None,
    opinion_label: OpinionLabelOption = None,
    encoding: EncodingOption = None,
    delimiter: DelimiterOption = None,
    header_row: HeaderRowOption = None,
    sheet: SheetOption = None,
    lang: Annotated[str, typer.Option(help="The language whose tokenizer to check with.")] = "en",
) -> None:
    """Count the labels, and name every row that cannot be used."""
    nlp = blank_pipeline(lang)
    options = sheet_options(encoding, delimiter, header_row, sheet)
    parts: list[tuple[Path, list[Row]]] = []
    for path in filter(None, (source, dev)):
        stream = read_rows(
            path,
            source_format,
            target_label=target_label,
            opinion_label=opinion_label,
            options=options,
        )
        parts.append((path, list(respell(stream, *label_names(parts[0][1] if parts else [])))))
    sections = list(_counts([rows for _, rows in parts]))
    if warnings := findings(parts, nlp):
        sections.append("\n".join(["Warnings", *warnings]))
    unusable = [
        f"{path}, {row.place}: {'; '.join(reasons)}"
        for path, rows in parts
        for row in rows
        if (reasons := faults(row, nlp))
    ]
    if unusable:
        sections.append("\n".join(["Unusable, in whole or in part", *unusable]))
    # As UTF-8: on Windows, `> file` would use a code page, which may lack a label's letters.
    typer.echo("\n\n".join(sections).encode(errors="backslashreplace"))
    if unusable:
        raise UsageError(f"Rows that cannot be used as they are: {len(unusable):,}.")
    for path, rows in parts:
        labelled_only(path, rows)


def _counts(parts: list[list[Row]]) -> Iterator[str]:
    headings = ["train", "dev"] if len(parts) > 1 else ["count"]
    yield _count_table("", headings, [_totals(rows) for rows in parts])
    for field in NAME_FIELDS:
        counts = [dict(count_labels(rows, field).most_common()) for rows in parts]
        if any(counts):
            yield _count_table(field, headings, counts)


def _count_table(title: str, headings: list[str], counts: list[dict[str, int]]) -> str:
    names = dict.fromkeys(name for part in counts for name in part)
    lines = ([name, *(f"{part.get(name, 0):,}" for part in counts)] for name in names)
    return table([[title, *headings], *lines])


def _totals(rows: list[Row]) -> dict[str, int]:
    records = [row.record for row in rows if not row.problem]
    labels = [label for record in records for label in record.get("opinions", [])]
    rare = {
        "texts with a question": sum("question" in record for record in records),
        "mentions of terms": sum(len(record.get("mentions", [])) for record in records),
        "requests": sum(label.get("request", False) for label in labels),
    }
    return {
        "texts": len(rows),
        "  with opinions": sum(bool(record.get("opinions")) for record in records),
        "  with no opinion": sum(record.get("opinions") == [] for record in records),
        "  not labelled": sum("opinions" not in record for record in records),
        "  unreadable": len(rows) - len(records),
        "opinions": len(labels),
        "  with a target": sum(bool(label.get("target")) for label in labels),
        "  implicit": sum(label.get("target", "") is None for label in labels),
        "spans of opinion words": sum(len(label.get("opinion_words", [])) for label in labels),
        **{name: count for name, count in rare.items() if count},
    }

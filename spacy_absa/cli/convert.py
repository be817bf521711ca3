from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..data.names import text_key
from ..data.record import Record
from ..errors import UsageError
from ..formats import WRITERS, output_format, read_labelled, write_records
from ..formats.annotation import label_studio_tasks
from ..formats.annotation.uncertainty import lowest_score, pick_least_certain
from ..formats.files import refuse_to_overwrite
from ..text.tokenizer import blank_pipeline
from ..training.audit import describe_rows, label_names
from .messages import (
    DelimiterOption,
    EncodingOption,
    FromOption,
    HeaderRowOption,
    OpinionLabelOption,
    SheetOption,
    TargetLabelOption,
    progress,
    say,
    sheet_options,
)

_LABEL_STUDIO = "label-studio"


def convert(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="Labelled data.")],
    output: Annotated[
        Path,
        typer.Argument(metavar="OUTPUT", help="Its extension tells the format. - is JSON Lines."),
    ],
    source_format: FromOption = None,
    to: Annotated[
        str | None, typer.Option(help=f"One of: {', '.join([*WRITERS, _LABEL_STUDIO])}.")
    ] = None,
    least_certain: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Keep N texts that the model is unsure of, from all aspects.",
        ),
    ] = None,
    skip: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Leave out the texts that this labelled file holds."),
    ] = None,
    target_label: TargetLabelOption = None,
    opinion_label: OpinionLabelOption = None,
    encoding: EncodingOption = None,
    delimiter: DelimiterOption = None,
    header_row: HeaderRowOption = None,
    sheet: SheetOption = None,
    lang: Annotated[
        str, typer.Option(help="The language whose tokenizer makes a DocBin's Docs.")
    ] = "en",
) -> None:
    """Convert labelled data between formats."""
    as_tasks = _check_output(source, output, to)
    refuse_to_overwrite(output, *skip or [])
    read = partial(read_labelled, target_label=target_label, opinion_label=opinion_label)
    rows = read(
        source, source_format, options=sheet_options(encoding, delimiter, header_row, sheet)
    )
    for line in describe_rows(source, rows, blank_pipeline(lang)):
        say(line)
    skipped = (row.record for path in skip or [] for row in read(path))
    done = {text_key(record) for record in skipped if "opinions" in record}
    records = [row.record for row in rows if not _is_done(row.record, done)]
    if skip:
        say(f"Skipped {len(rows) - len(records):,} texts that are labelled already.")
    if as_tasks:
        records = _with_text(source, records)
    if least_certain:
        if all(lowest_score(row.record) is None for row in rows):
            raise UsageError(
                f"{source} has no opinion with a score. --least-certain takes analyze's output."
            )
        records = pick_least_certain(records, least_certain)
    if as_tasks:
        label_studio_tasks.write(records, output, *label_names(rows))
        say(f"The labelling config is in {label_studio_tasks.config_path(output)}.")
    else:
        write_records(progress(records, len(records)), output, to, lang)
    opinions = sum(len(record.get("opinions", [])) for record in records)
    say(f"Wrote {len(records):,} texts with {opinions:,} opinions.")


def _check_output(source: Path, output: Path, to: str | None) -> bool:
    """Refuse an output that cannot be written, and tell whether it is for Label Studio."""
    refuse_to_overwrite(output, source)
    if (to or "").lower().replace("_", "-") != _LABEL_STUDIO:
        output_format(output, to)
        return False
    if output.suffix.lower() != ".json":
        raise UsageError(f"{output}: Label Studio imports tasks from a file that ends in .json.")
    refuse_to_overwrite(label_studio_tasks.config_path(output), source)
    return True


def _is_done(record: Record, done: set[tuple[str, str]]) -> bool:
    """A text that was labelled without a question is done under any."""
    question, text = text_key(record)
    return (question, text) in done or ("", text) in done


def _with_text(source: Path, records: list[Record]) -> list[Record]:
    kept = [record for record in records if record["text"].strip()]
    if len(kept) < len(records):
        say(f"{source}: {len(records) - len(kept):,} rows without text (left out)")
    return kept

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from ..formats.files import STANDARD_STREAM, refuse_to_overwrite, replacing
from ..formats.labelled import read_rows
from ..insights.dates import DateOrder
from ..insights.survey import Columns, take_survey
from .messages import progress, say


def report(
    results: Annotated[
        Path, typer.Argument(metavar="RESULTS", help="The output of analyze, or - for JSON Lines.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .html page to write.")],
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="Compare and filter by this column, or by `question`. It may repeat.",
        ),
    ] = None,
    date: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Show the trend by this column's dates.")
    ] = None,
    date_order: Annotated[
        DateOrder | None,
        typer.Option(
            case_sensitive=False,
            help="The order of day, month and year, if dates such as 03/04/2024 leave it open.",
        ),
    ] = None,
    rating: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="Show what each theme costs in this column's stars, or 0 to 10."
        ),
    ] = None,
    tables: Annotated[
        Path | None, typer.Option(metavar="OUT.xlsx", help="Write the tables to a workbook too.")
    ] = None,
    aspects_as_themes: Annotated[
        bool,
        typer.Option(
            "--aspects-as-themes",
            help="Rank the ready model's general aspects, and do not group opinions by meaning.",
        ),
    ] = False,
) -> None:
    """Write one self-contained page: what to fix first, what it costs, and what changed."""
    from ..analysis.context import topics_in_context
    from ..insights.summary import Summary
    from ..ready.phrases import phrase_vectors
    from ..report.page import build_page
    from ..report.workbook import write_workbook

    _refuse_output(output, results, "the report is a web page", ".html", ".htm")
    if tables:
        _refuse_output(tables, results, "--tables writes a workbook", ".xlsx")
    if date_order and not date:
        raise UsageError("--date-order needs --date, to name the column.")
    source = "Standard input" if results == STANDARD_STREAM else str(results)
    columns = Columns(tuple(by or ()), date, rating)
    with replacing(output) as page, replacing(tables) if tables else nullcontext() as workbook:
        survey = take_survey(progress(read_rows(results), None), source, columns, date_order)
        summary = Summary(survey, None if aspects_as_themes else phrase_vectors, topics_in_context)
        page.write_bytes(build_page(summary, Path(source).name))
        if workbook:
            write_workbook(summary, workbook)
    rows = f"answers of {survey.respondents:,} respondents" if survey.several_answers else "rows"
    written = f"{output} and {tables}" if tables else output
    say(f"Wrote {written}: {len(survey.mentions):,} opinions in {survey.rows.total():,} {rows}.")
    if survey.first_failure:
        say(f"Rows left out as failed: {survey.rows['failed']:,}. First: {survey.first_failure}.")
    if survey.undated:
        example = f" Not a date: {survey.first_bad_date}." if survey.first_bad_date else ""
        say(f"Reviews without a date, left out of the trend: {survey.undated:,}.{example}")
    if summary.scale:
        say(summary.scale.describe())


def _refuse_output(path: Path, results: Path, kind: str, *endings: str) -> None:
    refuse_to_overwrite(path, results)
    if path.suffix.lower() not in endings:
        raise UsageError(f"{path}: {kind}. Give it a name that ends in {endings[0]}.")

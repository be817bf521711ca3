from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from tqdm import tqdm

from ..data.aspects import OTHER
from ..data.columns import listed
from ..data.record import Row
from ..formats import ReadOptions
from ..formats.aspects import named_file, read_aspects, read_terms
from ..formats.files import STANDARD_STREAM
from .messages import (
    DelimiterOption,
    EncodingOption,
    GpuOption,
    HeaderRowOption,
    IdColumnOption,
    QuestionColumnOption,
    QuestionOption,
    SheetsOption,
    SourcesArgument,
    TextColumnOption,
    counted,
    say,
)

if TYPE_CHECKING:
    from ..analysis.run import Tally


def analyze(
    sources: SourcesArgument,
    model: Annotated[
        str, typer.Option(help="ready, accurate, multilingual, or a pipeline's folder or package.")
    ] = "ready",
    aspects: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|A,B,C",
            help="Your own aspects: YAML, a sheet, or names between commas.",
        ),
    ] = None,
    terms: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|A,B,C",
            help="Judge every mention of these words, and nothing else. A file has one a line.",
        ),
    ] = None,
    text_column: TextColumnOption = None,
    id_column: IdColumnOption = None,
    question: QuestionOption = None,
    question_column: QuestionColumnOption = None,
    encoding: EncodingOption = None,
    delimiter: DelimiterOption = None,
    header_row: HeaderRowOption = None,
    sheet: SheetsOption = None,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help=".jsonl, .json, .csv, .tsv, .xlsx, .parquet, .spacy, or - for JSON Lines.",
        ),
    ] = STANDARD_STREAM,
    threshold: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The lowest score to keep. Default: the model's own."),
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many processes share the work.")] = 1,
    gpu_id: GpuOption = -1,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on where an interrupted run stopped.")
    ] = False,
) -> None:
    """Find the opinions in texts. Every row gets one result, in the order of the input."""
    reading = ReadOptions(
        text_column=tuple(text_column or ()),
        id_column=id_column,
        question=question,
        question_column=question_column,
        encoding=encoding,
        delimiter=delimiter,
        header_row=header_row,
        sheet=tuple(sheet or ()),
    )
    named = () if aspects is None else tuple(read_aspects(aspects))
    sought = () if terms is None else tuple(read_terms(terms))
    lists = [path for value in (aspects, terms) if (path := named_file(value))]
    if named:
        say(f"Aspects: {listed(aspect.name for aspect in named)}.")

    from ..analysis.run import Job, analyze_files
    from ..analysis.workers import ModelChoice

    choice = ModelChoice(model, threshold, gpu_id, named, sought)
    tally = analyze_files(
        Job(sources, reading, choice, output, jobs, resume, lists), say, _progress
    )
    _sum_up(tally, bool(named), bool(sought))


def _sum_up(tally: "Tally", with_aspects: bool, with_terms: bool) -> None:
    say(f"Found {counted(tally.opinions, 'opinion')} in {counted(tally.texts, 'text')}.")
    if tally.others or (with_aspects and tally.opinions):
        share = tally.others / tally.opinions
        say(f"The aspect is `{OTHER}` in {tally.others:,} of them ({share:.1%}).")
    if with_terms:
        say(
            f"The terms have {counted(tally.mentions, 'mention')}, "
            f"{tally.bare_mentions:,} without an opinion."
        )
    if tally.failed:
        say(
            f"Warning: {counted(tally.failed, 'row')} could not be analysed. "
            "Each keeps its place in the output, with an `error`. "
            f"The first is {tally.first_error}."
        )
    if tally.foreign:
        from ..analysis.language import FOR_OTHER_LANGUAGES

        say(FOR_OTHER_LANGUAGES)


@contextmanager
def _progress(rows: Iterable[Row], total: int | None, done: int) -> Iterator[Iterator[Row]]:
    """Rows finish a batch at a time. Counted one by one, they would give a false rate."""
    from ..analysis.batches import batches

    def by_batch() -> Iterator[Row]:
        for batch in batches(rows):
            bar.update(len(batch))
            yield from batch

    with tqdm(total=total, initial=done, unit=" texts", delay=3, mininterval=1, smoothing=0) as bar:
        yield by_batch()

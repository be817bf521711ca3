from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..data.aspects import OTHER
from ..data.columns import listed
from ..errors import UsageError
from ..formats import ReadOptions, aspects_yaml, input_files, read_inputs
from ..formats.aspects import write_aspects
from ..formats.files import STANDARD_STREAM, refuse_to_overwrite
from .messages import (
    DelimiterOption,
    EncodingOption,
    HeaderRowOption,
    IdColumnOption,
    QuestionColumnOption,
    QuestionOption,
    SheetsOption,
    SourcesArgument,
    TextColumnOption,
    counted,
    progress,
    say,
)

if TYPE_CHECKING:
    from ..analysis.discovery import Proposal

_ADVICE = (
    "Rename, join, add and delete aspects as you like: each is `name: description`.",
    "Then give this file to `spacy-absa analyze` with --aspects.",
)


def discover(
    sources: SourcesArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .yaml file, or - for standard output.")
    ] = STANDARD_STREAM,
    text_column: TextColumnOption = None,
    id_column: IdColumnOption = None,
    question: QuestionOption = None,
    question_column: QuestionColumnOption = None,
    encoding: EncodingOption = None,
    delimiter: DelimiterOption = None,
    header_row: HeaderRowOption = None,
    sheet: SheetsOption = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, help="Another gives another sample and grouping.")
    ] = 0,
) -> None:
    """Propose aspects from the texts, as a file to edit and give to `analyze --aspects`."""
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
    files = input_files(sources, say, [output] if output.is_file() else [])
    refuse_to_overwrite(output, *files)
    if output != STANDARD_STREAM and output.suffix.lower() not in (".yaml", ".yml"):
        raise UsageError(f"{output}: aspects are written as YAML. End the name with .yaml.")

    from ..analysis.discovery import hear, propose_aspects
    from ..analysis.run import saying_notes
    from ..analysis.sample import draw_sample
    from ..insights.theme_tree import FEWEST_THEMES
    from ..pipeline.entry import load

    rows, total = draw_sample(saying_notes(read_inputs(files, reading), say), seed)
    nlp = load()
    heard = hear(nlp, progress(rows, len(rows)))
    if heard.problems:
        if len(heard.problems) == len(rows):
            raise UsageError(f"{heard.problems[0]}. No row was analysed.")
        left_out = counted(len(heard.problems), "row")
        say(f"Warning: {left_out} could not be analysed. The first is {heard.problems[0]}.")
    proposals, opinions = propose_aspects(nlp, heard, seed)

    aspects = [proposal.aspect for proposal in proposals]
    others = opinions - sum(proposal.polarities.total() for proposal in proposals)
    texts = counted(len(rows) - len(heard.problems), "text")
    summary = (
        f"{counted(len(aspects), 'aspect')} from {counted(opinions, 'opinion')} in {texts}"
        f"{f', a sample of {total:,}' * (len(rows) < total)}. "
        f"{others / opinions:.0%} of the opinions fit none, and are `{OTHER}`."
    )
    comments = {proposal.aspect.name: _comments(proposal) for proposal in proposals}
    if output == STANDARD_STREAM:
        typer.echo(aspects_yaml.dump(aspects, comments, [summary, *_ADVICE]).encode(), nl=False)
    else:
        write_aspects(aspects, output, comments, [summary, *_ADVICE])
    say(f"{summary}\nAspects: {listed(comments)}.")
    if len(aspects) < FEWEST_THEMES:
        say(f"There is too little text for {FEWEST_THEMES} aspects. More reviews would give more.")


def _comments(proposal: "Proposal") -> list[str]:
    counts = proposal.polarities
    split = ", ".join(f"{counts[name]:,} {name}" for name in ("negative", "positive"))
    return [f"{counted(counts.total(), 'opinion')}: {split}", f'"{proposal.quote}"']

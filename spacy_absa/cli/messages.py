"""What the commands share: options, progress and error messages."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from tqdm import tqdm
from typer.core import TyperCommand

from ..errors import UsageError
from ..formats import READERS, ReadOptions
from ..formats.files import NO_SPACE, STANDARD_STREAM

Item = TypeVar("Item")

FromOption = Annotated[
    str | None,
    typer.Option(
        "--from",
        help=f"The labelled data's format: {', '.join(READERS)}. Usually told from the file.",
    ),
]
TargetLabelOption = Annotated[
    str | None,
    typer.Option(help="In a doccano or Label Studio export, the span labels of targets: A or A,B."),
]
OpinionLabelOption = Annotated[
    str | None,
    typer.Option(help="In a doccano or Label Studio export, the span labels of opinion words."),
]
SourcesArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...",
        help="Files or folders: .csv, .tsv, .xlsx, .xlsm, .xls, .ods, .parquet, .json, .jsonl "
        "or .txt (one text a line), gzipped or not. - is JSON Lines.",
    ),
]
TextColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        help="The column that holds the text, or a dotted path into JSON. May repeat. "
        "Usually told from the file."
    ),
]
IdColumnOption = Annotated[str | None, typer.Option(help="The column that holds the id.")]
QuestionOption = Annotated[
    str | None, typer.Option(help="What the texts answer. Default: their column's header.")
]
QuestionColumnOption = Annotated[
    str | None, typer.Option(help="The column that holds each text's question.")
]
SheetsOption = Annotated[
    list[str] | None, typer.Option(help="A sheet's name or number, or all. May repeat.")
]
EncodingOption = Annotated[
    str | None, typer.Option(help="Such as utf-8 or cp1250. Usually told from the file.")
]
DelimiterOption = Annotated[
    str | None, typer.Option(help="One character, or tab. Usually told from the file.")
]
HeaderRowOption = Annotated[
    str | None,
    typer.Option(help="The header's row, from 1; a range such as 1-3; or 0 for no header."),
]
SheetOption = Annotated[str | None, typer.Option(help="A workbook's sheet, by name or number.")]
GpuOption = Annotated[int, typer.Option(help="The GPU to use, or -1 for the CPU.")]


def sheet_options(
    encoding: str | None, delimiter: str | None, header_row: str | None, sheet: str | None
) -> ReadOptions:
    sheets = (sheet,) if sheet else ()
    return ReadOptions(encoding=encoding, delimiter=delimiter, header_row=header_row, sheet=sheets)


def say(message: str) -> None:
    typer.echo(message, err=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def progress(items: Iterable[Item], total: int | None) -> Iterator[Item]:
    """Shows only once the work has taken a few seconds."""
    yield from tqdm(items, total=total, unit=" texts", delay=3, mininterval=1, smoothing=0.05)


class Command(TyperCommand):
    """Refuses a second value for an option that takes one. The parser would drop the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                say(f"Error: {option.opts[0]} takes one value, and was given {times} times.")
                raise typer.Exit(1)
        return super().parse_args(ctx, args)


def reports_errors(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(*args: Any, **kwargs: Any) -> None:
        try:
            command(*args, **kwargs)
        except BrokenPipeError:
            raise
        except (UsageError, OSError) as error:
            say(f"Error: {_reason(error, kwargs.get('output'))}")
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            say("Interrupted.")
            raise typer.Exit(130) from None

    return guarded


def _reason(error: Exception, output: object) -> str:
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    path = error.filename
    # A write that finds no space does not know its file.
    if not path and error.errno in NO_SPACE:
        path = "Standard output" if output in (None, STANDARD_STREAM) else output
    return f"{path}: {error.strerror}." if path else f"{error.strerror}."

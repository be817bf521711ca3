"""What the commands share: options, progress and error messages."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Annotated, Any, TypeVar

import typer
from tqdm import tqdm

from ..errors import UsageError
from ..formats import READERS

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
GpuOption = Annotated[int, typer.Option(help="The GPU to use, or -1 for the CPU.")]


def say(message: str) -> None:
    typer.echo(message, err=True)


def progress(items: Iterable[Item], total: int | None) -> Iterator[Item]:
    """Shows only once the work has taken a few seconds."""
    yield from tqdm(items, total=total, unit=" texts", delay=3, mininterval=1, smoothing=0.05)


def reports_errors(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(*args: Any, **kwargs: Any) -> None:
        try:
            command(*args, **kwargs)
        except BrokenPipeError:
            raise
        except (UsageError, OSError) as error:
            say(f"Error: {_reason(error)}")
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            say("Interrupted.")
            raise typer.Exit(130) from None

    return guarded


def _reason(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)

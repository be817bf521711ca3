"""The `spacy-absa` command."""

import gc
import signal

import typer

from .analyze import analyze
from .check import check
from .convert import convert
from .discover import discover
from .evaluate import evaluate
from .export import export
from .messages import Command, reports_errors
from .report import report
from .train import train

app = typer.Typer(
    help="Aspect-based sentiment analysis: what people talk about, how they feel, in which words.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (discover, analyze, report, convert, check, train, evaluate, export):
    app.command(cls=Command)(reports_errors(_command))


def main() -> None:
    # Being terminated then removes partial files, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The collector then skips all that spaCy and torch have imported, on the way out too.
    gc.freeze()
    app(prog_name="spacy-absa")

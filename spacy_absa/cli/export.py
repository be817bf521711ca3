from pathlib import Path
from typing import Annotated

import typer

from .messages import say


def export(
    model: Annotated[str, typer.Argument(help="A trained pipeline, or ready.")],
    output: Annotated[Path, typer.Argument(metavar="OUT", help="A new folder for the copy.")],
) -> None:
    """Write a small copy of a pipeline, in int8, that only predicts. spacy.load opens it."""
    from ..training.exporting import export_pipeline

    export_pipeline(model, output)
    say(f"The exported pipeline is in {output}.")

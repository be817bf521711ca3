import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import UsageError
from ..training import run
from ..training.presets import EPOCHS
from .messages import FromOption, GpuOption, say


def train(
    data: Annotated[Path, typer.Argument(metavar="TRAIN", help="Labelled data.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for model-best.")],
    dev: Annotated[Path | None, typer.Option(help="Dev data. Default: a tenth of TRAIN.")] = None,
    preset: Annotated[str, typer.Option(help=f"{', '.join(EPOCHS)}, or a .cfg file.")] = "fast",
    encoder: Annotated[
        str | None,
        typer.Option(
            help="A Hugging Face model or folder; for iog, a spaCy pipeline with vectors."
        ),
    ] = None,
    lang: Annotated[
        str | None, typer.Option(help="A spaCy language code. Default: en, or xx for multilingual.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=0, help="0 takes the preset's own number.")] = 0,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: 0.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change the config: training.dropout=0.2."),
    ] = None,
    source_format: FromOption = None,
    gpu_id: GpuOption = -1,
) -> None:
    """Train a pipeline on labelled data, and leave it in OUTPUT/model-best."""
    settings = {
        "nlp.lang": lang,
        "system.seed": seed,
        "corpora.train.format": source_format,
        "corpora.dev.format": source_format,
    }
    overrides = {key: value for key, value in settings.items() if value is not None}
    overrides |= dict(map(_parse_change, changes or []))
    best = run.train(run.Job(data, output, dev, preset, encoder, epochs, gpu_id, overrides), say)
    say(f"The best model is in {best}.")


def _parse_change(change: str) -> tuple[str, Any]:
    key, equals, value = change.partition("=")
    if not equals:
        raise UsageError(f"--set takes KEY=VALUE, such as training.dropout=0.2, not {change!r}.")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import UsageError
from ..ready.catalogue import READY, READY_MODELS
from ..training import run
from ..training.presets import EPOCHS
from .messages import FromOption, GpuOption, OpinionLabelOption, TargetLabelOption, say


def train(
    data: Annotated[Path, typer.Argument(metavar="TRAIN", help="Labelled data.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for model-best.")],
    dev: Annotated[Path | None, typer.Option(help="Dev data. Default: a tenth of TRAIN.")] = None,
    base: Annotated[
        str | None, typer.Option(help="Go on from a ready model, or a pipeline's folder.")
    ] = None,
    aspects: Annotated[
        str | None,
        typer.Option(
            help='Start from these named aspects: a file, or "a,b,c". Implies --base ready.'
        ),
    ] = None,
    preset: Annotated[
        str | None, typer.Option(help=f"{', '.join(EPOCHS)}, or a .cfg file. Default: fast.")
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            help="A Hugging Face model, a folder or a ready model; for iog, a spaCy pipeline."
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
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on from the checkpoint in OUTPUT.")
    ] = False,
    source_format: FromOption = None,
    target_label: TargetLabelOption = None,
    opinion_label: OpinionLabelOption = None,
    gpu_id: GpuOption = -1,
) -> None:
    """Train a pipeline on labelled data, and leave it in OUTPUT/model-best."""
    if aspects is not None:
        base = base or READY
    if base and (preset or encoder or lang):
        raise UsageError(
            "A base, as --base and --aspects take, has its own architecture, encoder and language. "
            "Leave out --preset, --encoder and --lang."
        )
    if lang and lang != READY_MODELS[READY].lang and not (preset or encoder):
        preset = "multilingual"
        say("The default preset starts from English weights, so the multilingual one is used.")
    reading = {
        "format": source_format,
        "target_label": target_label,
        "opinion_label": opinion_label,
    }
    settings = {"nlp.lang": lang, "system.seed": seed} | {
        f"corpora.{part}.{key}": value
        for part in ("train", "dev")
        for key, value in reading.items()
    }
    overrides = {key: value for key, value in settings.items() if value is not None}
    overrides |= dict(map(_parse_change, changes or []))
    job = run.Job(
        data,
        output,
        dev,
        preset or "fast",
        encoder,
        epochs,
        gpu_id,
        overrides,
        base,
        resume,
        aspects,
    )
    best = run.train(job, say)
    say(f"The best model is in {best}.")


def _parse_change(change: str) -> tuple[str, Any]:
    key, equals, value = change.partition("=")
    if not equals:
        raise UsageError(f"--set takes KEY=VALUE, such as training.dropout=0.2, not {change!r}.")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value

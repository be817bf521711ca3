import json
from pathlib import Path
from typing import Annotated

import typer

from ..formats import read_labelled
from ..loading import load_pipeline, use_gpu
from ..scoring import Scores
from ..training.audit import describe_rows
from ..training.corpus import labelled_only, make_examples
from ..training.evaluation import labels_it_lacks, score_examples
from .messages import FromOption, GpuOption, progress, say


def evaluate(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A trained pipeline.")],
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="Labelled data.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    source_format: FromOption = None,
    gpu_id: GpuOption = -1,
) -> None:
    """Score a pipeline: exact-match micro precision, recall and F1."""
    rows = read_labelled(gold, source_format)
    labelled = labelled_only(gold, rows)
    use_gpu(gpu_id)
    nlp = load_pipeline(model)
    examples = make_examples(nlp, gold, labelled)
    for line in describe_rows(gold, rows, nlp):
        say(line)
    if unknown := labels_it_lacks(nlp, labelled):
        say(f"Labels that the model does not have, which count as missed: {', '.join(unknown)}")
    scores = score_examples(nlp, progress(examples, len(examples)))
    typer.echo(json.dumps(scores) if as_json else _table(scores))


def _table(scores: Scores) -> str:
    lines = [f"{'':8}{'P':>7}{'R':>7}{'F1':>7}"]
    for task in dict.fromkeys(name[:-2] for name in scores):
        values = (scores[f"{task}_{measure}"] for measure in "prf")
        cells = ("-" if value is None else f"{value * 100:.1f}" for value in values)
        lines.append(f"{task:8}" + "".join(f"{cell:>7}" for cell in cells))
    return "\n".join(lines)

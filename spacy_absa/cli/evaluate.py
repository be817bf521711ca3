import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from spacy.training import Example

from ..data.names import NAME_FIELDS, respell
from ..data.record import Row
from ..data.scoring import Scores
from ..doc.records import scored_texts
from ..errors import UsageError
from ..formats import read_labelled
from ..formats.files import refuse_to_overwrite
from ..insights.mistakes import Mistakes, find_mistakes
from ..pipeline.loading import load_pipeline, use_gpu
from ..report.errors_page import write_errors_page
from ..training.audit import describe_rows, unknown_labels
from ..training.corpus import labelled_only, make_examples
from ..training.evaluation import (
    fullest_task,
    known_labels,
    predict,
    score_predicted,
    tally_by_label,
)
from .messages import FromOption, GpuOption, OpinionLabelOption, TargetLabelOption, progress, say
from .tables import table


def evaluate(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A trained pipeline, or ready.")],
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="Labelled data.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    errors: Annotated[
        Path | None,
        typer.Option(metavar="OUT.html", help="Write a page with gold beside prediction."),
    ] = None,
    source_format: FromOption = None,
    target_label: TargetLabelOption = None,
    opinion_label: OpinionLabelOption = None,
    gpu_id: GpuOption = -1,
) -> None:
    """Score a pipeline: exact-match micro precision, recall and F1."""
    if errors:
        refuse_to_overwrite(errors, gold)
        if errors.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"{errors}: --errors writes a page, so its name must end in .html.")
    rows = read_labelled(
        gold, source_format, target_label=target_label, opinion_label=opinion_label
    )
    labelled = labelled_only(gold, rows)
    use_gpu(gpu_id)
    nlp = load_pipeline(model)
    labelled = list(respell(labelled, *known_labels(nlp)))
    examples = make_examples(nlp, gold, labelled)
    for line in describe_rows(gold, rows, nlp):
        say(line)
    if unknown := unknown_labels(labelled, *known_labels(nlp)):
        say(f"Labels that the model does not have, which count as missed: {', '.join(unknown)}")
    predicted = predict(nlp, progress(examples, len(examples)))
    scores = score_predicted(nlp, predicted)
    printed = json.dumps(scores) if as_json else "\n\n".join(_tables(scores, predicted))
    # As UTF-8: on Windows, `> file` would use a code page, which may lack a label's letters.
    typer.echo(printed.encode(errors="backslashreplace"))
    if errors:
        mistakes = _mistakes(scores, labelled, predicted)
        write_errors_page(mistakes, model, gold, errors)
        counts = (f"{len(cases):,} {kind}" for kind, cases in mistakes.commonest_first().items())
        say(f"Wrote {errors}: {', '.join(counts)}.")


def _tables(scores: Scores, predicted: list[Example]) -> Iterator[str]:
    tasks = dict.fromkeys(name[:-2] for name in scores)
    yield table([["", "P", "R", "F1"], *([task, *_percentages(scores, task)] for task in tasks)])
    texts = scored_texts(predicted)
    for field in NAME_FIELDS:
        if task := fullest_task(scores, field):
            lines = [
                [name, *_percentages(tally.scores(task), task)]
                + [f"{count:,}" for count in (tally.gold, tally.predicted)]
                for name, tally in tally_by_label(texts, task, field).items()
            ]
            yield table([[f"{task} by {field}", "P", "R", "F1", "gold", "predicted"], *lines])


def _percentages(scores: Scores, task: str) -> list[str]:
    values = (scores[f"{task}_{measure}"] for measure in "prf")
    return ["-" if value is None else f"{value * 100:.1f}" for value in values]


def _mistakes(scores: Scores, rows: list[Row], predicted: list[Example]) -> Mistakes:
    task = fullest_task(scores)
    if task is None:
        raise UsageError(
            "--errors shows mistakes in targets, aspects and polarities, and the model "
            "predicts none that the gold has."
        )
    pairs = zip(rows, predicted, strict=True)
    return find_mistakes(
        task, ((row, *labels) for row, example in pairs for labels in scored_texts([example]))
    )

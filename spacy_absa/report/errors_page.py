"""The page that shows gold beside prediction."""

from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from ..data.record import Label, Offsets, span_text
from ..data.scoring import TASKS
from ..formats.files import replacing
from ..insights.mistakes import Mistake, Mistakes
from .marking import Mark, mark_spans

# The page must open quickly, and nobody reads further than this.
_SHOWN_OF_A_KIND = 1_000
_PAIRS_SHOWN = 15
_CONTEXT = 160


def write_errors_page(mistakes: Mistakes, model: str, gold: Path, path: Path) -> None:
    source = files(__package__).joinpath("assets/errors.html").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.from_string(source).render(
        mistakes=mistakes,
        scores=list(mistakes.tally.scores(mistakes.task).values()),
        fields=TASKS[mistakes.task],
        model=model,
        gold=gold.name,
        shown=_SHOWN_OF_A_KIND,
        pairs_shown=_PAIRS_SHOWN,
        excerpt=_excerpt,
        span_text=span_text,
    )
    with replacing(path) as scratch:
        scratch.write_text(page, "utf-8", errors="replace")


def _excerpt(mistake: Mistake, label: Label | None) -> Markup:
    """The text around the mistake, the same on both sides, with this side's spans marked."""
    text = mistake.row.record["text"]
    anchors = [anchor for side in (mistake.gold, mistake.predicted) if (anchor := _anchor(side))]
    first = min((anchor["start"] for anchor in anchors), default=0)
    last = max((anchor["end"] for anchor in anchors), default=4 * _CONTEXT)
    start, end = max(first - _CONTEXT, 0), min(last, first + 4 * _CONTEXT) + _CONTEXT
    spans = []
    if label:
        spans = [("target", label.get("target"))]
        spans += [("words", words) for words in label.get("opinion_words", [])]
    marks = [
        Mark(span["start"] - start, span["end"] - start, kind)
        for kind, span in spans
        if isinstance(span, dict)
    ]
    return "…" * (start > 0) + mark_spans(text[start:end], marks) + "…" * (end < len(text))


def _anchor(label: Label | None) -> Offsets | None:
    if label is None:
        return None
    spans = [label.get("target"), label.get("sentence"), *label.get("opinion_words", [])]
    return next((span for span in spans if isinstance(span, dict)), None)

"""Label Studio's JSON export."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

from ...data.record import Note, PlacedText, Record, Row
from ...errors import UsageError
from ..jsonl import take_mentions, take_question
from ..tables import json_array
from .counting import utf16_to_characters
from .drawn import NO_LABEL, Drawing, Mark, Relation, trimmed_span, whole_characters
from .drawn_opinions import to_rows
from .drawn_scheme import names_a_role

CANCELLED = "tasks that were skipped (not labelled)"
PREDICTED = "tasks with predictions that nobody has submitted (not labelled)"
SEVERAL = "tasks with several annotations (the ground truth is read, or else the latest)"
OTHER_RESULT = "answers that are not about a span (left out)"

# A region's text is what the browser showed: spaces collapse, and a line break is written out.
_SPACING = re.compile(r"\s|\\n")

_Object = dict[str, Any]


def read(
    path: Path, target_label: str | None = None, opinion_label: str | None = None
) -> Iterator[Row]:
    tasks = _load(path)
    text_key = _text_key(tasks)
    drawings = []
    for number, task in enumerate(tasks, start=1):
        name = task.get("id", number) if isinstance(task, dict) else number
        row = Row(f"task {name}", {"text": ""})
        try:
            row.record = _record(task, text_key)
            drawings.append(_drawing(row, task))
        except ValueError as error:
            row.problem = str(error)
            drawings.append(Drawing(row))
    return to_rows(path, drawings, target_label, opinion_label)


def is_export(path: Path) -> bool:
    """Whether a JSON array shows Label Studio's keys before it shows opinions."""
    for item in json_array.items(path):
        if _is_task(item) or _is_flattened(item):
            return True
        if isinstance(item, dict) and "opinions" in item:
            break
    return False


def _is_task(item: Any) -> bool:
    return isinstance(item, dict) and isinstance(item.get("data"), dict) and "text" not in item


def _is_flattened(item: Any) -> bool:
    return isinstance(item, dict) and {"annotation_id", "annotator"} <= item.keys()


def _load(path: Path) -> list[Any]:
    tasks = json_array.items(path)
    if any(map(_is_task, tasks)):
        return tasks
    if any(map(_is_flattened, tasks)):
        raise UsageError(
            f"{path} is Label Studio's JSON-MIN export, which has no relations. "
            "Export the project as JSON."
        )
    raise UsageError(f"{path} is not Label Studio's JSON export, a list of tasks with 'data'.")


def _text_key(tasks: list[_Object]) -> str:
    """An export does not say which field was shown, so the spans tell, or else its name."""
    fits: Counter[str] = Counter()
    for task in tasks:
        with suppress(ValueError):
            texts = {key: text for key, text in _data(task).items() if isinstance(text, str)}
            fits.update(dict.fromkeys(texts, 0))
            for annotation in _objects(task, "annotations"):
                for result in _objects(annotation, "result"):
                    match result.get("value"):
                        case {"start": int(start), "end": int(end), "text": str(shown)}:
                            fits.update(key for key in texts if texts[key][start:end] == shown)
    named = [key for key in fits if fits[key] or key.lower() == "text" or len(fits) == 1]
    return max(named, key=lambda key: (fits[key], key.lower() == "text"), default="text")


def _data(task: Any) -> _Object:
    if not isinstance(task, dict):
        raise ValueError("the task is not an object")
    if not isinstance(task.get("data"), dict):
        raise ValueError("there is no 'data' object")
    return dict(task["data"])


def _objects(parent: _Object, key: str) -> list[_Object]:
    items = parent.get(key) or []
    if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        raise ValueError(f"{key!r} must be a list of objects")
    return items


def _record(task: _Object, text_key: str) -> Record:
    data = _data(task)
    if not isinstance(data.get(text_key), str):
        raise ValueError(f"its data has no text under {text_key!r}")
    record_id = data.pop("id", task.get("id"))
    record: Record = {} if record_id is None else {"id": record_id}
    if mentions := take_mentions(data):
        record["mentions"] = mentions
    text = whole_characters(data.pop(text_key))
    if question := take_question(data):
        record["question"] = question
    record["text"] = text
    meta = data.pop("meta") if isinstance(data.get("meta"), dict) else {}
    if meta or data:
        record["meta"] = data | meta
    return record


def _drawing(row: Row, task: _Object) -> Drawing:
    annotations = _objects(task, "annotations")
    submitted = [one for one in annotations if not one.get("was_cancelled")]
    if not submitted:
        if annotations or task.get("predictions"):
            row.notes.append(Note(CANCELLED if annotations else PREDICTED, ""))
        return Drawing(row)
    if len(submitted) > 1:
        row.notes.append(Note(SEVERAL, ""))
    chosen = max(
        reversed(submitted),
        key=lambda one: (bool(one.get("ground_truth")), str(one.get("updated_at") or "")),
    )
    return _draw(row, _objects(chosen, "result"))


def _draw(row: Row, results: list[_Object]) -> Drawing:
    """The results that share an id are one region: its labels, and the choices made for it."""
    drawing = Drawing(row, finished=not results)
    regions: dict[str, list[Mark]] = defaultdict(list)
    choices: dict[str, dict[str, list[str]]] = defaultdict(dict)
    chosen_for: dict[str, _Object] = {}
    for number, result in enumerate(results):
        region, control = str(result.get("id", number)), str(result.get("from_name"))
        match result.get("value"):
            case {"start": _, "end": _, "labels": list(labels)}:
                span = _span(row.record["text"], result["value"])
                regions[region] += [Mark(span, str(label), choices[region]) for label in labels]
            case {"start": _, "choices": list(picked)} | {"start": _, "taxonomy": list(picked)}:
                choices[region][control] = [*map(_choice_name, picked)]
                chosen_for[region] = result["value"]
            case _ if result.get("type") != "relation":
                row.notes.append(Note(OTHER_RESULT, repr(control)))
    for region, value in chosen_for.items():
        if not regions[region]:
            regions[region] = [_unlabelled(_span(row.record["text"], value), choices[region])]
    drawing.marks = [mark for marks in regions.values() for mark in marks]
    for result in results:
        if result.get("type") == "relation":
            drawing.relations += _relations(result, regions)
    return drawing


def _relations(result: _Object, regions: dict[str, list[Mark]]) -> Iterator[Relation]:
    types = [*map(str, result["labels"])] if isinstance(result.get("labels"), list) else []

    def marks(key: str) -> list[Mark | None]:
        return [*regions.get(str(result.get(key)), [])] or [None]

    return (Relation(ends, types) for ends in product(marks("from_id"), marks("to_id")))


def _unlabelled(span: PlacedText, choices: dict[str, list[str]]) -> Mark:
    """A taxonomy can draw spans by itself. Its top level may say what kind of span this is."""
    for control, names in choices.items():
        levels = [name.partition("#") for name in names]
        if len({top for top, _, _ in levels}) == 1 and names_a_role(levels[0][0]):
            below = [rest for _, _, rest in levels if rest]
            others = {name: picked for name, picked in choices.items() if name != control}
            return Mark(span, levels[0][0], others | {f"{control} ({levels[0][0]})": below})
    return Mark(span, NO_LABEL, choices)


def _choice_name(path: Any) -> str:
    return "#".join(map(str, path)) if isinstance(path, list) else str(path)


def _span(text: str, value: _Object) -> PlacedText:
    """Label Studio counts characters. Early versions counted UTF-16 units, as the text shows."""
    start, end, shown = value["start"], value.get("end"), value.get("text")
    if not isinstance(shown, str):
        return trimmed_span(text, start, end)
    with suppress(ValueError):
        if _same_letters(span := trimmed_span(text, start, end), shown):
            return span
    span = trimmed_span(text, *map(utf16_to_characters(text), (start, end)))
    if not _same_letters(span, shown):
        raise ValueError(f"offsets {start}-{end} hold {text[start:end]!r}, not {shown!r}")
    return span


def _same_letters(span: PlacedText, shown: str) -> bool:
    return _SPACING.sub("", span["text"]) == _SPACING.sub("", shown)

"""Tasks for Label Studio, with a record's opinions filled in as a prediction."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...data.locate import locate
from ...data.names import NAME_FIELDS
from ...data.record import Label, Offsets, Record
from ..files import replacing
from .drawn import IMPLICIT, OPINION_WORDS, REQUEST, TARGET, UNMARKED
from .label_studio_config import QUESTION, SPANS, TEXT, make_config
from .uncertainty import lowest_score

_Object = dict[str, Any]


def config_path(tasks_path: Path) -> Path:
    return tasks_path.with_suffix(".config.xml")


def write(records: list[Record], path: Path, aspects: set[str], polarities: set[str]) -> None:
    """Write the tasks, and beside them a labelling config that offers these labels."""
    questions = any("question" in record for record in records)
    tasks = [_task(record, questions) for record in records]
    requests = any("request" in label for record in records for label in record.get("opinions", []))
    unmarked = any(
        result.get("value", {}).get("labels") == [UNMARKED]
        for task in tasks
        for prediction in task.get("predictions", [])
        for result in prediction["result"]
    )
    config = make_config(
        aspects, polarities, unmarked=unmarked, questions=questions, requests=requests
    )
    with replacing(path) as tasks_file, replacing(config_path(path)) as config_file:
        lines = ",\n".join(json.dumps(task, ensure_ascii=False) for task in tasks)
        tasks_file.write_text(f"[\n{lines}\n]\n", "utf-8", errors="backslashreplace")
        config_file.write_text(config, "utf-8")


def _task(record: Record, with_question: bool) -> _Object:
    # Label Studio numbers the tasks itself, so ours travels in the data, even when it is null.
    task: _Object = {
        "data": {TEXT: record["text"], "id": record.get("id"), "meta": record.get("meta", {})}
    }
    # Label Studio refuses a task that lacks a key of the config.
    if with_question:
        task["data"][QUESTION] = record.get("question", "")
    if mentions := record.get("mentions"):
        task["data"]["mentions"] = mentions
    if "opinions" in record:
        prediction = {"model_version": "spacy-absa", "result": list(_results(record))}
        score = lowest_score(record)
        task["predictions"] = [prediction if score is None else {**prediction, "score": score}]
    return task


def _results(record: Record) -> Iterator[_Object]:
    """Each opinion is one region that holds its choices, with a relation to each of its words."""
    text = record["text"]
    word_regions: dict[str, _Object] = {}
    relations = []
    for number, unplaced in enumerate(record["opinions"]):
        label, _ = locate(text, unplaced)
        region = f"opinion{number}"
        span, name = _anchor(text, label)
        scored = {"score": label["score"]} if "score" in label else {}
        yield _result(region, SPANS, "labels", name, text, span) | scored
        for field in NAME_FIELDS:
            if choice := label.get(field):
                yield _result(region, field, "choices", choice, text, span)
        if "request" in label:
            answer = "yes" if label["request"] else "no"
            yield _result(region, REQUEST, "choices", answer, text, span)
        for words in label.get("opinion_words", []):
            if isinstance(words, dict):
                other = f"words{words['start']}-{words['end']}"
                word_regions[other] = _result(other, SPANS, "labels", OPINION_WORDS, text, words)
                relations.append(
                    {"type": "relation", "from_id": region, "to_id": other, "direction": "right"}
                )
    yield from word_regions.values()
    yield from relations


def _anchor(text: str, label: Label) -> tuple[Offsets, str]:
    """The span that stands for the opinion: its target, or else its sentence."""
    if isinstance(target := label.get("target", ""), dict):
        return target, TARGET
    whole: Offsets = {"start": 0, "end": len(text)}
    return label.get("sentence", whole), IMPLICIT if target is None else UNMARKED


def _result(region: str, control: str, kind: str, name: str, text: str, span: Offsets) -> _Object:
    start, end = span["start"], span["end"]
    value = {"start": start, "end": end, "text": text[start:end], kind: [name]}
    return {"id": region, "from_name": control, "to_name": TEXT, "type": kind, "value": value}

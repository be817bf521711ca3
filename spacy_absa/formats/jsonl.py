"""The opinions format: JSON Lines in UTF-8, one text a line."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ..data.columns import find_column
from ..data.record import PlacedText, Record, Row, merge_labels
from ..data.validation import parse_labels
from .lines import parse_lines

# Legal in JSON strings, but line ends to many programs.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def read(path: Path) -> Iterator[Row]:
    return parse_lines(path, lambda line: parse_labelled(load_object(line)))


def write(records: Iterable[Record], stream: BinaryIO) -> None:
    stream.writelines(encode(record) + b"\n" for record in records)


def encode(record: Record) -> bytes:
    line = json.dumps(record, ensure_ascii=False).translate(_LINE_SEPARATORS)
    # Half of a surrogate pair is written as the JSON escape that it came from.
    return line.encode(errors="backslashreplace")


def load_object(line: str, decode: Callable[[str], Any] = json.loads) -> dict[str, Any]:
    try:
        value = decode(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON ({error.msg}, column {error.colno})") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    return as_object(value)


def as_object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError('expected one JSON object a line, such as {"text": "..."}')
    return value


def take_question(fields: dict[str, Any]) -> str | None:
    """A `question` of another type, such as a number, is the user's own and stays."""
    question = fields.get("question")
    if not isinstance(question, str | None):
        return None
    fields.pop("question", None)
    return question if question and question.strip() else None


def take_mentions(fields: dict[str, Any]) -> list[PlacedText] | None:
    """Ours are spans of the text. Other `mentions`, such as a tweet's, are the user's and stay."""
    spans, text = fields.get("mentions"), fields.get("text")
    if not (isinstance(spans, list) and isinstance(text, str)):
        return None
    is_ours = all(_is_span(span, text) for span in spans) if spans else fields.get("opinions") == []
    return fields.pop("mentions") if is_ours else None


def take_source_row(fields: dict[str, Any]) -> int | None:
    return fields.pop("source_row") if type(fields.get("source_row")) is int else None


def _is_span(span: Any, text: str) -> bool:
    match span:
        case {"start": int(start), "end": int(end), "text": str(words), **others} if not others:
            return 0 <= start < end <= len(text) and text[start:end] == words
    return False


def parse_text(fields: dict[str, Any], text_key: str = "text") -> Record:
    """Keys that the format does not know travel on in `meta`."""
    record: Record = {"id": fields.pop("id")} if "id" in fields else {}
    if len(keys := find_column(text_key, fields)) != 1:
        raise ValueError(f"there is no {text_key!r} among its keys ({', '.join(fields)})")
    text = fields.pop(keys[0])
    if not isinstance(text, str | None):
        raise ValueError(f"{text_key!r} must be a string")
    if question := take_question(fields):
        record["question"] = question
    record["text"] = text or ""
    meta = fields.pop("meta") if isinstance(fields.get("meta"), dict) else {}
    others = {key: value for key, value in fields.items() if key not in ("opinions", "error")}
    if clashes := meta.keys() & others.keys():
        raise ValueError(f"{min(clashes)!r} stands both in 'meta' and beside it")
    if meta or others:
        record["meta"] = meta | others
    return record


def parse_labelled(fields: dict[str, Any]) -> Record:
    mentions = take_mentions(fields)
    source_row = take_source_row(fields)
    record = parse_text(fields)
    if source_row is not None:
        record["source_row"] = source_row
    text = record["text"]
    text.encode()
    if fields.get("opinions") is not None:
        record["opinions"] = merge_labels(parse_labels(text, fields["opinions"]))
    elif fields.get("error"):
        record["error"] = str(fields["error"])
    if mentions is not None:
        record["mentions"] = mentions
    return record

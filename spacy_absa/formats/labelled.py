"""Reading labelled data in any format."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ..errors import UsageError
from . import acos, asqp, aste, docbin, jsonl, semeval, towe
from .files import named_format, read_lines
from .record import Row

READERS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "jsonl": jsonl.read,
    "spacy": docbin.read,
    "semeval": semeval.read,
    "mams": semeval.read,
    "towe": towe.read,
    "aste": aste.read_sentences,
    "dmaste": aste.read_reviews,
    "asqp": asqp.read_sentences,
    "roast": asqp.read_reviews,
    "acos": acos.read,
}

_BY_FIRST_LINE = {
    "jsonl": r"^\s*\{",
    "towe": r"^s_id\t|\\[BIO]\t",
    "acos": r"\t-?\d+,-?\d+ ",
    "dmaste": r"\]####",
    "aste": r"####\[\(\[",
    "asqp": r"""####\[\[["']""",
}


def read_labelled(path: Path, format_name: str | None = None) -> list[Row]:
    """Every row of a labelled file. The first one that cannot be read raises a UsageError."""
    name = (format_name or _detect(path)).lower()
    if name not in READERS:
        raise UsageError(f"Unknown format {format_name!r}. Choose from: {', '.join(READERS)}.")
    rows = list(READERS[name](path))
    if bad := [row for row in rows if row.problem]:
        others = f" {len(bad) - 1} more cannot be read either." if len(bad) > 1 else ""
        raise UsageError(f"{path}, {bad[0].place}: {bad[0].problem}.{others}")
    return rows


def _detect(path: Path) -> str:
    if name := named_format(path):
        return name
    for _, line in read_lines(path):
        for name, pattern in _BY_FIRST_LINE.items():
            if re.search(pattern, line):
                return name
    raise UsageError(f"{path}: cannot tell its format. Name it with --from: {', '.join(READERS)}.")

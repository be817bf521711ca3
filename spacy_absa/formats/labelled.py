"""Reading labelled data in any format."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ..errors import UsageError
from . import acos, asqp, aste, docbin, doccano, jsonl, label_studio, pyabsa, semeval, towe
from .files import named_format, read_lines
from .record import Row
from .spelling import respell

_EXPORT_READERS = {"doccano": doccano.read, "label-studio": label_studio.read}
READERS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "jsonl": lambda path: map(doccano.refuse_spans, jsonl.read(path)),
    "spacy": docbin.read,
    **_EXPORT_READERS,
    "pyabsa": pyabsa.read,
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
    "label-studio": r"^\s*\[\s*(\{\s*(\"|$)|\]?\s*$)",
    "pyabsa": re.escape(pyabsa.MARKER),
    "towe": r"^s_id\t|\\[BIO]\t",
    "acos": r"\t-?\d+,-?\d+ ",
    "dmaste": r"\]####",
    "aste": r"####\[\(\[",
    "asqp": r"""####\[\[["']""",
}


def read_rows(
    path: Path,
    format_name: str | None = None,
    *,
    target_label: str | None = None,
    opinion_label: str | None = None,
) -> Iterator[Row]:
    """The rows of a labelled file, as a stream. One that cannot be read has a `problem`.

    `target_label` and `opinion_label` name the span labels of an annotation tool's export.
    """
    name = (format_name or _detect(path)).lower().replace("_", "-")
    if name not in READERS:
        raise UsageError(f"Unknown format {format_name!r}. Choose from: {', '.join(READERS)}.")
    if name in _EXPORT_READERS:
        return respell(_EXPORT_READERS[name](path, target_label, opinion_label))
    return respell(READERS[name](path))


def read_labelled(
    path: Path,
    format_name: str | None = None,
    *,
    target_label: str | None = None,
    opinion_label: str | None = None,
) -> list[Row]:
    """Every row of a labelled file. The first one that cannot be read raises a UsageError."""
    rows = list(
        read_rows(path, format_name, target_label=target_label, opinion_label=opinion_label)
    )
    if bad := [row for row in rows if row.problem]:
        others = f" {len(bad) - 1} more cannot be read either." if len(bad) > 1 else ""
        raise UsageError(f"{path}, {bad[0].place}: {bad[0].problem}.{others}")
    return rows


def _detect(path: Path) -> str:
    if path.suffix.lower() == ".zip":
        raise UsageError(f"{path} is an archive. Unpack it, and name the file inside.")
    name = named_format(path) or _by_content(path)
    # A pipe can be read only once.
    return "doccano" if name == "jsonl" and path.is_file() and doccano.is_export(path) else name


def _by_content(path: Path) -> str:
    for _, line in read_lines(path):
        for name, pattern in _BY_FIRST_LINE.items():
            if re.search(pattern, line):
                return name
    raise UsageError(f"{path}: cannot tell its format. Name it with --from: {', '.join(READERS)}.")

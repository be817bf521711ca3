"""Reading labelled data in any format."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ..data.names import respell
from ..data.record import Record, Row
from ..errors import UsageError
from . import docbin, jsonl
from .annotation import counting, doccano, label_studio
from .files import extension, named_format
from .lines import any_encoding, parse_lines, read_lines
from .research import acos, asqp, aste, pyabsa, semeval, towe
from .research.reviews import merge_in_sentence, place_in_review
from .sheets import reading as sheet
from .tables import json_array
from .tables.options import NO_OPTIONS, ReadOptions
from .tables.table import TABLE_EXTENSIONS
from .texts import refuse_unfit_options


def _parsed(
    parse: Callable[[str], Record], tidy: Callable[[Row], Row], path: Path
) -> Iterator[Row]:
    return map(tidy, parse_lines(path, parse))


_EXPORT_READERS: dict[str, Callable[..., Iterator[Row]]] = {
    "doccano": doccano.read,
    "doccano-graphemes": partial(doccano.read, unit=counting.GRAPHEMES),
    "label-studio": label_studio.read,
}
READERS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "jsonl": lambda path: map(doccano.refuse_spans, jsonl.read(path)),
    "json": lambda path: map(doccano.refuse_spans, json_array.read(path)),
    "sheet": sheet.read,
    "spacy": docbin.read,
    **_EXPORT_READERS,
    "pyabsa": pyabsa.read,
    "semeval": semeval.read,
    "mams": semeval.read,
    "towe": towe.read,
    "aste": partial(_parsed, aste.parse, merge_in_sentence),
    "dmaste": partial(_parsed, aste.parse, place_in_review),
    "asqp": partial(_parsed, asqp.parse, merge_in_sentence),
    "roast": partial(_parsed, asqp.parse, place_in_review),
    "acos": acos.read,
}

_TOP_LINES = 20
_BY_LINE = {
    "jsonl": r'^\s*\{\s*"',
    "json": r'^\s*(\[\s*\{\s*"|[][{ ]+$)',
    "pyabsa": re.escape(pyabsa.MARKER),
    "towe": r'^s_id\t|\\[BIO][\t;,"]',
    "acos": r"\d,-?\d+ +\S+ +[012] +-?\d+,-?\d+",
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
    options: ReadOptions = NO_OPTIONS,
) -> Iterator[Row]:
    """The rows of a labelled file, as a stream. One that cannot be read has a `problem`.

    `target_label` and `opinion_label` name the span labels of an annotation tool's export.
    `options` say how to read a sheet.
    """
    name = (format_name or _detect(path)).lower().replace("_", "-")
    if name not in READERS:
        raise UsageError(f"Unknown format {format_name!r}. Choose from: {', '.join(READERS)}.")
    if name == "sheet":
        refuse_unfit_options([path], options)
        return respell(sheet.read(path, options))
    if given := [flag for flag, value in options.by_flag().items() if value]:
        raise UsageError(f"{given[0]} is for sheets, and {path} is read as {name}.")
    if name in _EXPORT_READERS:
        return respell(_EXPORT_READERS[name](path, target_label, opinion_label))
    return respell(READERS[name](path))


def read_labelled(path: Path, format_name: str | None = None, **how: Any) -> list[Row]:
    """Every row of `read_rows`. The first one that cannot be read raises a UsageError."""
    rows = list(read_rows(path, format_name, **how))
    if bad := [row for row in rows if row.problem]:
        more = f" {len(bad) - 1:,} more cannot be read either: spacy-absa check names them."
        others = more if len(bad) > 1 else ""
        raise UsageError(f"{path}, {bad[0].place}: {bad[0].problem}.{others}")
    return rows


def _detect(path: Path) -> str:
    if extension(path) == ".zip":
        raise UsageError(f"{path} is an archive. Unpack it, and name the file inside.")
    if extension(path) == ".numbers":
        raise UsageError(f"{path}: save the sheet as .xlsx or .csv.")
    if extension(path) in TABLE_EXTENSIONS:
        return _tab_separated(path) if extension(path) == ".tsv" else "sheet"
    name = named_format(path) or _by_content(path)
    # A pipe can be read only once.
    if name == "jsonl" and path.is_file() and doccano.is_export(path):
        return "doccano"
    return "label-studio" if name == "json" and label_studio.is_export(path) else name


def _tab_separated(path: Path) -> str:
    """TOWE and ACOS share their extension with sheets, which need not be in UTF-8."""
    top = "\n".join(line for _, line in islice(read_lines(path, any_encoding(path)), _TOP_LINES))
    return next((name for name in ("towe", "acos") if re.search(_BY_LINE[name], top)), "sheet")


def _by_content(path: Path) -> str:
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise UsageError(f"{path} can be read only once. Name its format with --from.")
    if not path.stat().st_size:
        raise UsageError(f"{path} is empty.")
    for _, line in read_lines(path):
        for name, pattern in _BY_LINE.items():
            if re.search(pattern, line):
                return name
    raise UsageError(f"{path}: cannot tell its format. Name it with --from: {', '.join(READERS)}.")

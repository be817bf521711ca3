"""The aspects and terms that a user names: in YAML, in a sheet, or typed as "a,b,c"."""

import csv
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..data.aspects import Aspect, as_aspects, each_aspect
from ..data.names import folded
from ..errors import UsageError
from . import aspects_sheet, aspects_yaml
from .files import extension, replacing
from .lines import any_encoding, open_text, refuse_undecoded
from .tables.table import TABLE_EXTENSIONS

MAX_TERMS = 20_000
_MAX_CHARACTERS = 2_000_000
_YAML_EXTENSIONS = (".yaml", ".yml", ".json")
_EXTENSIONS = (*_YAML_EXTENSIONS, *TABLE_EXTENSIONS, ".txt")


def read_aspects(value: Any) -> list[Aspect]:
    """From what `as_aspects` takes, a file of YAML or a sheet, or names between commas."""
    path = named_file(value)
    if path is None and isinstance(value, str) and re.fullmatch(r"[^,]+\.[a-z]{2,}", value):
        raise _missing(value)
    if path is None:
        return as_aspects(_between_commas(value) if isinstance(value, str) else value)
    with _naming(path):
        return as_aspects(_entries(path))


def read_terms(value: str | Path) -> list[str]:
    """From a file with a term on each line, a file of aspects, or terms between commas."""
    if (path := named_file(value)) is None:
        return _terms(_between_commas(str(value)))
    with _naming(path):
        is_structured = extension(path) in (*_YAML_EXTENSIONS, *TABLE_EXTENSIONS)
        return _terms(_entries(path) if is_structured else _listed(_text(path)))


def write_aspects(
    aspects: Sequence[Aspect],
    path: Path,
    comments: Mapping[str, Sequence[str]] | None = None,
    heading: Sequence[str] = (),
) -> None:
    """As YAML. `comments` has the lines to put above an aspect, by its name."""
    text = aspects_yaml.dump(aspects, comments or {}, heading)
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def named_file(value: Any) -> Path | None:
    """The file that `value` names, or None if it holds the names themselves."""
    if not isinstance(value, str | os.PathLike):
        return None
    path = Path(os.path.expanduser(value))
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    if isinstance(value, str) and not _looks_like_a_file(value):
        return None
    if os.path.isdir(path):
        raise UsageError(f"{value} is a folder. Name a file.")
    raise _missing(value)


def _looks_like_a_file(value: str) -> bool:
    """A name may hold a slash or a dot, as "price/value" and "Node.js" do."""
    if extension(Path(value.strip())) in _EXTENSIONS:
        return True
    if "," in value:
        return False
    in_a_folder = re.match(r"[.~]*[/\\]|[A-Za-z]:[/\\]", value) or os.path.isdir(
        os.path.dirname(value)
    )
    # Windows hides the extensions of files.
    return bool(in_a_folder) or any(
        os.path.isfile(value + end) for end in _YAML_EXTENSIONS if value
    )


def _missing(value: Any) -> UsageError:
    return UsageError(f"There is no file {value}. If that is a name, put a comma after it.")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise (
            error if str(error).startswith(str(path)) else UsageError(f"{path}: {error}")
        ) from None


def _entries(path: Path) -> Any:
    if extension(path) in TABLE_EXTENSIONS:
        return aspects_sheet.read(path)
    content = aspects_yaml.parse(_text(path))
    return _listed(content) if isinstance(content, str) else content


def _text(path: Path) -> str:
    encoding = any_encoding(path)
    with open_text(path, encoding) as stream:
        text = stream.read(_MAX_CHARACTERS + 1)
    if len(text) > _MAX_CHARACTERS:
        raise UsageError(f"{path} has more than {_MAX_CHARACTERS:,} characters, the limit.")
    refuse_undecoded(path, encoding, text)
    return text.removeprefix("\ufeff")


def _listed(text: str) -> list[str]:
    """A name on each line, or one line with commas."""
    lines = [line for line in text.splitlines() if line.strip()]
    return _between_commas(lines[0]) if len(lines) == 1 else lines


def _between_commas(text: str) -> list[str]:
    """A name that holds a comma stands in double quotes."""
    try:
        rows = list(csv.reader(text.splitlines(), skipinitialspace=True))
    except csv.Error as error:
        raise UsageError(f"The names cannot be read: {error}.") from None
    return [name for row in rows for name in row if name.strip()]


def _terms(entries: Any) -> list[str]:
    terms: dict[str, str] = {}
    for count, entry in enumerate(each_aspect(entries), start=1):
        if count > MAX_TERMS:
            raise UsageError(f"There are more than {MAX_TERMS:,} terms, the limit.")
        terms.setdefault(folded(entry.name), entry.name)
    if not terms:
        raise UsageError("The list of terms is empty. Name at least one.")
    return list(terms.values())

"""Reading the texts to analyse, from one file or many."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from ..data.columns import listed
from ..data.record import ABOUT_THE_FILE, Note, Row
from ..errors import UsageError
from .files import STANDARD_STREAM, extension, named_format
from .tables import json_texts, plain_text, table_texts
from .tables.cells import unused_name
from .tables.options import NO_OPTIONS, ReadOptions
from .tables.table import DELIMITED_EXTENSIONS, TABLE_EXTENSIONS
from .tables.workbook import WORKBOOK_EXTENSIONS

# Each file, with what its rows gain in `meta`.
Inputs = dict[Path, dict[str, str]]

_EXTENSIONS = (*TABLE_EXTENSIONS, ".json", ".jsonl", ".ndjson", ".txt")
# Spark's markers and checksums, Excel's locks, and what the system hides.
_NO_DATA = (".", "_", "~$")
_APPLIES_TO = {
    "--delimiter": (*DELIMITED_EXTENSIONS, ".txt"),
    "--header-row": (*DELIMITED_EXTENSIONS, *WORKBOOK_EXTENSIONS, ".txt"),
    "--sheet": WORKBOOK_EXTENSIONS,
}


def input_files(
    sources: Sequence[Path], say: Callable[[str], None] = lambda _: None, apart: Sequence[Path] = ()
) -> Inputs:
    """The files in `apart` hold no texts, though they may lie in a folder of them."""
    files: Inputs = {}
    seen = set()
    for source in sources:
        is_folder = source != STANDARD_STREAM and source.is_dir()
        for path in _files_in(source, say, apart) if is_folder else [source]:
            if path.resolve() in seen:
                raise UsageError(f"{path} is among the inputs twice.")
            seen.add(path.resolve())
            inside = path.relative_to(source) if is_folder else Path(path.name)
            # Spark moves a column that it partitions by into the folders' names.
            pairs = (part.split("=", 1) for part in inside.parts[:-1] if "=" in part)
            files[path] = {"file": inside.as_posix(), **{key: unquote(at) for key, at in pairs}}
    if list(files) == list(sources[:1]):
        return {sources[0]: {}}
    if len({meta["file"] for meta in files.values()}) < len(files):
        return {path: meta | {"file": path.as_posix()} for path, meta in files.items()}
    return files


def _files_in(folder: Path, say: Callable[[str], None], apart: Sequence[Path]) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.stat().st_size and not any(map(path.samefile, apart))
        if not any(part.startswith(_NO_DATA) for part in path.relative_to(folder).parts)
    ]
    if others := [path.name for path in files if extension(path) not in _EXTENSIONS]:
        say(f"In {folder}, these are not of a kind that is read: {listed(others)}.")
    if len(others) == len(files):
        raise UsageError(f"{folder} holds no file of texts ({', '.join(_EXTENSIONS)}).")
    return [path for path in files if extension(path) in _EXTENSIONS]


def read_inputs(files: Inputs, options: ReadOptions = NO_OPTIONS) -> Iterator[Row]:
    """Rows to analyse, as a stream. One that cannot be read has a `problem`.

    The `notes` of a file's first row say in whole sentences how it was read.
    """
    refuse_unfit_options(files, options)
    known: table_texts.KnownRoles = {}
    for path, added in files.items():
        rows = _read(path, options, known)
        yield from (_from_file(row, added) for row in rows) if added else rows


def refuse_unfit_options(files: Collection[Path], options: ReadOptions) -> None:
    for flag, kinds in _APPLIES_TO.items():
        if options.by_flag()[flag] and not any(extension(path) in kinds for path in files):
            raise UsageError(f"{flag} is for {', '.join(kinds)} files, and the input has none.")


def read_texts(path: Path, options: ReadOptions = NO_OPTIONS) -> Iterator[Row]:
    return read_inputs(input_files([path]), options)


def _read(path: Path, options: ReadOptions, known: table_texts.KnownRoles) -> Iterator[Row]:
    if named_format(path) == "jsonl":
        return json_texts.read_jsonl(path, options)
    if extension(path) == ".json":
        return json_texts.read_json(path, options)
    if extension(path) in TABLE_EXTENSIONS or options.delimiter or options.header_row:
        return table_texts.read(path, options, known)
    if extension(path) == ".txt":
        return plain_text.read(path, options)
    raise UsageError(
        f"{path}: texts are read from {', '.join(_EXTENSIONS)} files, which may be gzipped."
    )


def _from_file(row: Row, added: dict[str, str]) -> Row:
    meta = row.record.setdefault("meta", {})
    for key, value in added.items():
        meta[unused_name(key, meta)] = value
    row.place = f"{added['file']}, {row.place}"
    row.notes = [Note(ABOUT_THE_FILE, f"{added['file']}: {note.detail}") for note in row.notes]
    return row

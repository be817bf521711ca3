"""Everything that decides a run's results, so that two runs are never mixed in one file."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from .. import __version__
from ..formats import ReadOptions
from ..formats.files import extension
from ..formats.texts import Inputs
from ..ready.catalogue import model_path
from .journal import JOURNAL_SUFFIX, Fingerprint
from .workers import ModelChoice


def fingerprint(files: Inputs, options: ReadOptions, model: ModelChoice) -> Fingerprint:
    """Files count by their content: they may be moved, or copied to another machine."""
    return {
        "the input": [[_digest([path]), extension(path), meta] for path, meta in files.items()],
        "the model": _digest(_model_files(model_path(model.name))),
        "the version of spacy-absa": __version__,
        **options.by_flag(),
        "--threshold": model.threshold,
        "--aspects": _content(model.aspects),
        "--terms": _content(sorted(model.terms)),
        "--gpu-id": model.gpu_id >= 0,
    }


def _content(values: Sequence[object]) -> str | None:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest() if values else None


def _model_files(folder: Path) -> list[Path]:
    """Without those that a run itself may put there."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".pyc" and path.parent.suffix != JOURNAL_SUFFIX
    )


def _digest(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as stream:
            while block := stream.read(2**20):
                digest.update(block)
    return digest.hexdigest()

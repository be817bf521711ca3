"""`spacy_absa.load`. Every spaCy program imports this module, so it imports the rest late."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..ready.catalogue import READY


def load(
    name: str | Path = READY,
    *,
    aspects: Any = None,
    disable: Iterable[str] = (),
    config: dict[str, Any] | None = None,
) -> Language:
    """A ready model, or a pipeline's folder or package.

    "ready" reads English and needs no network. "accurate" and "multilingual" download once.
    `aspects` are your own: a list of names, a mapping of name to description, or a file.
    `disable` and `config` are those of `spacy.load`.
    """
    from ..formats.aspects import read_aspects
    from .loading import name_aspects, pipeline_folder

    named = None if aspects is None else read_aspects(aspects)
    nlp = spacy.load(pipeline_folder(str(name)), disable=disable, config=config or {})
    if named:
        name_aspects(nlp, named)
    return nlp

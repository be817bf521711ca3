"""Which ready models there are, and where a model of any name lies."""

from pathlib import Path
from typing import NamedTuple

from spacy.util import get_package_path, is_package


class ReadyModel(NamedTuple):
    """`encoder` is the Hugging Face model that it was trained from."""

    path: Path
    lang: str
    encoder: str


READY = "ready"
READY_MODELS = {
    READY: ReadyModel(
        Path(__file__).parent / "english", "en", "sentence-transformers/all-MiniLM-L6-v2"
    ),
}


def model_path(name: str) -> Path:
    """The folder that holds a ready model, an installed package or a saved pipeline."""
    if name in READY_MODELS:
        return READY_MODELS[name].path
    return get_package_path(name) if is_package(name) else Path(name)

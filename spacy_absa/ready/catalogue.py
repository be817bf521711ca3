"""Which ready models there are, and where a model of any name lies."""

from pathlib import Path
from typing import NamedTuple

from spacy.util import get_package_path, is_package

from ..text.scripts import ANY_LANGUAGE


class ReadyModel(NamedTuple):
    """`encoder` is the Hugging Face model that it was trained from."""

    path: Path
    lang: str
    encoder: str

    def reads(self, lang: str | None) -> bool:
        return self.lang in (lang, ANY_LANGUAGE)


READY, ACCURATE, MULTILINGUAL = "ready", "accurate", "multilingual"
_HERE = Path(__file__).parent
READY_MODELS = {
    READY: ReadyModel(_HERE / "english", "en", "sentence-transformers/all-MiniLM-L6-v2"),
    ACCURATE: ReadyModel(_HERE / ACCURATE, "en", "FacebookAI/roberta-base"),
    MULTILINGUAL: ReadyModel(
        _HERE / MULTILINGUAL,
        ANY_LANGUAGE,
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ),
}


def is_ready(name: str) -> bool:
    """People name a model of their own after its preset, and that one is then meant."""
    return name == READY or (name in READY_MODELS and not (Path(name).is_dir() or is_package(name)))


def is_ready_encoder(name: str) -> bool:
    """Only a folder that holds an encoder wins here, and not `train`'s output of the same name."""
    return name == READY or (name in READY_MODELS and not Path(name, "config.json").is_file())


def model_path(name: str) -> Path:
    """The folder that holds a ready model, an installed package or a saved pipeline."""
    if is_ready(name):
        return READY_MODELS[name].path
    return get_package_path(name) if is_package(name) else Path(name)

"""The encoders on the hub that the ready models were trained from."""

from pathlib import Path

from huggingface_hub import hf_hub_download
from spacy.language import Language
from torch import Tensor

from spacy_absa.models.piece_encoder import TOKENIZER, encoder_shims
from spacy_absa.models.shim import WEIGHTS
from spacy_absa.ready.catalogue import MULTILINGUAL, READY_MODELS
from spacy_absa.ready.difference import hub_state, untuned_layers
from spacy_absa.ready.hub import Pin, sha256_of
from spacy_absa.ready.phrases import PhraseEncoder, english_phrases
from spacy_absa.text.scripts import ANY_LANGUAGE


def _download(name: str, file: str) -> Path:
    return Path(hf_hub_download(READY_MODELS[name].encoder, file))


def untuned_state(name: str) -> dict[str, Tensor]:
    return hub_state(_download(name, WEIGHTS))


def pin_of(name: str) -> Pin:
    paths = [_download(name, file) for file in (WEIGHTS, TOKENIZER)]
    hashes = {path.name: sha256_of(path) for path in paths}
    size = sum(path.stat().st_size for path in paths)
    return Pin(READY_MODELS[name].encoder, paths[0].parent.name, hashes, size)


def phrases_for(nlp: Language) -> PhraseEncoder:
    """What reads the names of topics for this pipeline."""
    if nlp.lang != ANY_LANGUAGE:
        return english_phrases()
    (tuned,) = encoder_shims(nlp.get_pipe("tasd_detector").model)  # type: ignore[attr-defined]
    return PhraseEncoder(tuned, untuned_layers(untuned_state(MULTILINGUAL)))

"""What short phrases mean, by the encoder that the ready model was trained from."""

from collections.abc import Sequence
from functools import cache

import numpy
import safetensors.torch
from thinc.api import Model
from thinc.types import Floats2d

from ..models.piece_encoder import EncoderShim, encoder_shims, piece_encoder
from ..models.shim import WEIGHTS
from ..text.pieces import PieceSequence
from .catalogue import READY, READY_MODELS
from .loader import ready_component

# All but the word table, which training leaves alone, so that the ready model's will do.
LAYERS = READY_MODELS[READY].path / "phrases.safetensors"

_PHRASES_A_PASS = 2048
_MOST_KEPT = 20_000


@cache
def _encoder() -> Model[list[PieceSequence], Floats2d]:
    files = ready_component(READY, "tasd_detector").folder("encoder")
    weights = safetensors.torch.load(files[WEIGHTS]) | safetensors.torch.load_file(LAYERS)
    shim = EncoderShim(READY_MODELS[READY].encoder, "int8", {})
    shim.restore(files | {WEIGHTS: safetensors.torch.save(weights)})
    return piece_encoder(shim)


def phrase_vectors(texts: Sequence[str]) -> numpy.ndarray:
    """(texts, width) unit vectors. Phrases of like meaning lie close together."""
    encoder = _encoder()
    (shim,) = encoder_shims(encoder)
    means = numpy.zeros((len(texts), shim.cfg["width"]), "f")
    for first in range(0, len(texts), _PHRASES_A_PASS):
        sequences = [*map(shim.pieces.of_phrase, texts[first : first + _PHRASES_A_PASS])]
        starts = numpy.cumsum([0, *(len(sequence.pieces) for sequence in sequences[:-1])])
        vectors = encoder.ops.to_numpy(encoder.predict(sequences))
        means[first : first + len(sequences)] = numpy.add.reduceat(vectors, starts)
    return numpy.asarray(means / numpy.linalg.norm(means, axis=1, keepdims=True))


class TargetVectors:
    """Reviews speak of the same things again and again, so the latest vectors are kept."""

    def __init__(self) -> None:
        self._known: dict[str, numpy.ndarray] = {}

    def __call__(self, targets: Sequence[str | None]) -> numpy.ndarray:
        """Zeros where there is no target."""
        keys = [(target or "").lower() for target in targets]
        # Another thread may be reading the old one, so it is replaced and not cleared.
        known = self._known = self._known if len(self._known) < _MOST_KEPT else {}
        vectors = phrase_vectors(new := [key for key in dict.fromkeys(keys) if key not in known])
        known.update(zip(new, vectors * numpy.array([*map(bool, new)])[:, None], strict=True))
        return numpy.array([known[key] for key in keys], "f").reshape(-1, vectors.shape[1])

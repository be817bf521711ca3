"""What short phrases mean, by the encoder that a ready model was trained from."""

from collections.abc import Sequence
from functools import cache

import numpy
import safetensors.torch
import torch
from torch import Tensor

from ..models.piece_encoder import EncoderShim, piece_encoder
from .catalogue import READY, READY_MODELS
from .difference import PHRASES, WORD_TABLE
from .loader import ready_component

ENGLISH_LAYERS = READY_MODELS[READY].path / PHRASES

_PHRASES_A_PASS = 2048
_MOST_KEPT = 20_000


class _Untuned(EncoderShim):
    """It only predicts, on the CPU, and keeps no copy of what it shares with `tuned`."""

    def __init__(self, tuned: EncoderShim, layers: bytes) -> None:
        super().__init__(tuned.name, "int8", {})
        self.cfg, self.pieces, self._device = tuned.cfg, tuned.pieces, torch.device("cpu")
        self._tuned, self._layers = tuned, layers

    def plain_state(self) -> dict[str, Tensor]:
        tuned = self._tuned.plain_state().items()
        table = {name: weight.cpu() for name, weight in tuned if WORD_TABLE in name}
        return table | safetensors.torch.load(self._layers)


class PhraseEncoder:
    """The `untuned` layers, on the word table and the tokenizer of an encoder that was `tuned`."""

    def __init__(self, tuned: EncoderShim, untuned: bytes) -> None:
        self._shim = _Untuned(tuned, untuned)
        self._encoder = piece_encoder(self._shim)

    def __call__(self, texts: Sequence[str]) -> numpy.ndarray:
        """(texts, width) unit vectors. Phrases of like meaning lie close together."""
        means = numpy.zeros((len(texts), self._shim.cfg["width"]), "f")
        for first in range(0, len(texts), _PHRASES_A_PASS):
            sequences = [*map(self._shim.pieces.of_phrase, texts[first : first + _PHRASES_A_PASS])]
            starts = numpy.cumsum([0, *(len(sequence.pieces) for sequence in sequences[:-1])])
            vectors = self._encoder.ops.to_numpy(self._encoder.predict(sequences))
            means[first : first + len(sequences)] = numpy.add.reduceat(vectors, starts)
        return numpy.asarray(means / numpy.linalg.norm(means, axis=1, keepdims=True))


@cache
def english_phrases() -> PhraseEncoder:
    tuned = EncoderShim(READY, "int8", {})
    tuned.restore(ready_component(READY, "tasd_detector").folder("encoder"))
    return PhraseEncoder(tuned, ENGLISH_LAYERS.read_bytes())


def phrase_vectors(texts: Sequence[str]) -> numpy.ndarray:
    return english_phrases()(texts)


class TargetVectors:
    """Reviews speak of the same things again and again, so the latest vectors are kept."""

    def __init__(self, embed: PhraseEncoder) -> None:
        self._embed = embed
        self._known: dict[str, numpy.ndarray] = {}

    def __call__(self, targets: Sequence[str | None]) -> numpy.ndarray:
        """Zeros where there is no target."""
        keys = [(target or "").lower() for target in targets]
        # Another thread may be reading the old one, so it is replaced and not cleared.
        known = self._known = self._known if len(self._known) < _MOST_KEPT else {}
        vectors = self._embed(new := [key for key in dict.fromkeys(keys) if key not in known])
        known.update(zip(new, vectors * numpy.array([*map(bool, new)])[:, None], strict=True))
        return numpy.array([known[key] for key in keys], "f").reshape(-1, vectors.shape[1])

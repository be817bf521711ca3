"""A pretrained transformer as a thinc layer: sequences of pieces in, chosen vectors out."""

import json
from collections.abc import Callable
from itertools import accumulate
from typing import Any, Literal

import numpy
import safetensors.torch
import torch
from spacy.tokens import Doc
from thinc.api import Model, get_torch_default_device
from thinc.types import Floats2d
from torch import Tensor

from ..doc.question import question_of
from ..engine.encoder import BertEncoder, ExportedGraph, is_known
from ..engine.running import begin
from ..errors import UsageError
from ..nn.encoder import Encoder, has_fast_bfloat16
from ..nn.packing import pack, widen, without_adapter
from ..text.pieces import Pieces, PieceSequence
from .batches import by_length, by_padded_length, pad
from .shim import CONFIG, WEIGHTS, Files, ModuleShim, guard_forks, module_shims, shim_of, wrap

Precision = Literal["int8", "float32", "bfloat16", "auto"]
# For each sequence that has been begun, what waits for its pass, and its first row of that.
Begun = dict[PieceSequence, tuple[Callable[[], numpy.ndarray], int]]

GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"

_PIECES_A_PASS = 1536
# The engine is quickest while a pass stays in the processor's cache.
_PIECES_AN_ENGINE_PASS = 384
# About what one more pass costs.
_MOST_PADDING = 48
# Dropout inside attention rules out torch's fused kernel.
_OVERRIDES: dict[str, Any] = {"attention_probs_dropout_prob": 0.0}


class EncoderShim(ModuleShim):
    """Saves the tokenizer and the architecture with the weights, so loading needs no network.

    Building a transformers model takes seconds, so saved weights stay as they were read until
    torch is needed. If the config asks for an adapter and they have none, it is added then.
    """

    folder = "encoder"
    pieces: Pieces

    def __init__(
        self,
        name: str,
        precision: Precision,
        adapter: dict[str, int],
        rate_scale: float = 1.0,
        layer_decay: float = 1.0,
    ) -> None:
        super().__init__(_build_encoder, adapter, rate_scale, layer_decay)
        self.name = name
        self.precision = precision
        # Set where the component has handed in a ready model's weights.
        self.is_given = False
        self._stored: Files = {}

    @property
    def module(self) -> Any:
        if stored := self._stored:
            # When this happens must not change the random numbers of a training run.
            with torch.random.fork_rng(devices=[]):
                cfg, module = self.cfg, _build_encoder(**self.cfg)
                module.load_state_dict(widen(safetensors.torch.load(stored[WEIGHTS])))
                if self.settings and not (cfg.get("adapter") or self.is_exported):
                    cfg = cfg | {"adapter": self.settings}
                    module = Encoder(module.transformer, **self.settings)
            self.set_module(cfg, module)
        return self._model

    def set_module(self, cfg: dict[str, Any], module: Any = None) -> None:
        super().set_module(cfg, module)
        self._stored = {}

    def to_device(self, device_type: str, device_id: int) -> None:
        is_staying = self._stored and (device_type == self.device.type or GRAPH in self._stored)
        if not is_staying and self.module is not None:
            super().to_device(device_type, device_id)

    def load_pretrained(self) -> None:
        # Importing transformers takes seconds, which commands that only read files can spare.
        from spacy_transformers.layers.transformer_model import huggingface_from_pretrained

        # An adapter has too few weights to need dropout.
        overrides = _OVERRIDES | ({"hidden_dropout_prob": 0.0} if self.settings else {})
        try:
            loaded = huggingface_from_pretrained(self.name, {"use_fast": True}, overrides)
            tokenizer = loaded.tokenizer.backend_tokenizer.to_str()
        except (OSError, ValueError, AttributeError) as error:
            raise UsageError(
                f"Cannot load the encoder {self.name!r}. It must be a folder, or a model on "
                f"huggingface.co that can be reached or is cached. ({str(error).splitlines()[0]})"
            ) from error
        config = loaded.transformer.config.to_dict()
        for key in ("_name_or_path", "dtype", "torch_dtype"):
            config.pop(key, None)
        cfg = {
            "config": config,
            "adapter": self.settings,
            "width": loaded.transformer.config.hidden_size,
            "mask_piece": loaded.tokenizer.mask_token_id,
        }
        self.set_module(cfg, Encoder(loaded.transformer.float(), **self.settings))
        self._set_tokenizer(tokenizer)

    def _set_tokenizer(self, tokenizer: str) -> None:
        # RoBERTa spends two of its positions on padding.
        self.pieces = Pieces(tokenizer, self.cfg["config"].get("max_position_embeddings", 512) - 2)

    @property
    def is_exported(self) -> bool:
        return GRAPH in self._stored or bool(self.cfg.get("exported"))

    def export(self) -> None:
        cfg = self.cfg | {"adapter": {}, "exported": True}
        weights = safetensors.torch.save(pack(self.plain_state()))
        self.restore(self.files() | {CONFIG: json.dumps(cfg).encode(), WEIGHTS: weights})

    def files(self) -> Files:
        weights = self._stored | {CONFIG: json.dumps(self.cfg).encode()}
        weights = weights if self._stored else super().files()
        return weights and weights | {TOKENIZER: self.pieces.json.encode()}

    def restore(self, files: Files) -> None:
        guard_forks()
        self.cfg = json.loads(files[CONFIG])
        name = GRAPH if GRAPH in files else WEIGHTS
        self._stored = {name: files[name]}
        self._model = self._adam = self._engine = None
        self._device = torch.device("cpu") if name == GRAPH else get_torch_default_device()
        self._set_tokenizer(files[TOKENIZER].decode())

    def plain_state(self) -> dict[str, Tensor]:
        stored = self._stored
        state = safetensors.torch.load(stored[WEIGHTS]) if stored else self._model.state_dict()
        return without_adapter(state) if self.cfg.get("adapter") else state

    def _is_halved(self, precision: Precision) -> bool:
        return has_fast_bfloat16(self.device) if precision == "auto" else precision == "bfloat16"

    def _has_engine(self) -> bool:
        is_plain = self.is_exported or not self._is_halved(self.precision)
        can_run = self.device.type == "cpu" and is_plain and is_known(self.cfg["config"])
        return can_run or GRAPH in self._stored

    def _build_engine(self) -> Any:
        if GRAPH in self._stored:
            return ExportedGraph(self._stored[GRAPH])
        int8 = self.precision == "int8" or self.is_exported
        return BertEncoder(self.cfg["config"], self.plain_state(), int8=int8)

    def question_pieces(self, doc: Doc, is_train: bool) -> PieceSequence:
        """Nothing, unless training has shown this encoder a question: one would only confuse it."""
        question = question_of(doc)
        if question and is_train:
            self.cfg["reads_questions"] = True
        reads = question and self.cfg.get("reads_questions")
        return self.pieces.of_question(question or "") if reads else PieceSequence((), (), ())

    def _run(self, arguments: tuple[Any, ...], is_train: bool) -> Any:
        """The last argument says which of the padded pieces' vectors are wanted."""
        *inputs, wanted = arguments
        halved = self._is_halved("auto" if is_train else self.precision)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=halved):
            return self.module(*inputs).flatten(0, 1).index_select(0, wanted)


def _build_encoder(
    config: dict[str, Any], adapter: dict[str, int] | None = None, **_: Any
) -> Encoder:
    from transformers import AutoConfig, AutoModel

    known = AutoConfig.for_model(**config | _OVERRIDES)
    return Encoder(AutoModel.from_config(known, trust_remote_code=False), **adapter or {})


def piece_encoder(shim: EncoderShim) -> Model[list[PieceSequence], Floats2d]:
    """The output has a row for each wanted piece, in the order of the input."""
    return Model("piece_encoder", _forward, init=_init, layers=[wrap(shim)], dims={"nO": None})


def encoder_shims(model: Model[Any, Any]) -> list[EncoderShim]:
    return [shim for shim in module_shims(model) if isinstance(shim, EncoderShim)]


def _init(model: Model[Any, Any], X: Any = None, Y: Any = None) -> None:
    shim = shim_of(model.layers[0])
    if not shim.is_given:
        shim.load_pretrained()
    model.set_dim("nO", shim.cfg["width"])


def begin_encoding(
    model: Model[Any, Any], sequences: list[PieceSequence], begun: Begun
) -> Callable[[], Floats2d]:
    """Starts to predict, for those sequences that are not among the `begun` ones."""
    shim = shim_of(model.layers[0])
    if not sequences or (engine := shim.engine()) is None:
        return lambda: _in_torch(model, sequences, False)[0]
    new = [sequence for sequence in dict.fromkeys(sequences) if sequence not in begun]
    for padded, group in by_padded_length([len(it.pieces) for it in new], _PIECES_AN_ENGINE_PASS):
        together = [new[index] for index in group]
        result, first = begin("encoder", engine, together, padded), 0
        for sequence in together:
            begun[sequence] = result, first
            first += len(sequence.wanted)

    def rows(sequence: PieceSequence) -> numpy.ndarray:
        result, first = begun[sequence]
        return result()[first : first + len(sequence.wanted)]

    return lambda: model.ops.xp.asarray(numpy.concatenate([*map(rows, sequences)]))


def _forward(
    model: Model[Any, Any], sequences: list[PieceSequence], is_train: bool
) -> tuple[Floats2d, Callable[[Floats2d], list[Any]]]:
    if not is_train:
        return begin_encoding(model, sequences, {})(), lambda _: []
    if shim_of(model.layers[0]).is_exported:
        raise UsageError("An exported pipeline cannot be trained. Use the one that it came from.")
    return _in_torch(model, sequences, is_train)


def _in_torch(
    model: Model[Any, Any], sequences: list[PieceSequence], is_train: bool
) -> tuple[Floats2d, Callable[[Floats2d], list[Any]]]:
    shim = shim_of(model.layers[0])
    firsts = list(accumulate((len(sequence.wanted) for sequence in sequences), initial=0))
    vectors = model.ops.alloc2f(firsts[-1], shim.cfg["width"])
    passes = []
    for group in by_length(
        [len(sequence.pieces) for sequence in sequences], _PIECES_A_PASS, _MOST_PADDING
    ):
        pieces, types, wanted = zip(*(sequences[index] for index in group), strict=True)
        longest = len(pieces[-1])
        inputs = (
            pad(pieces, shim.cfg["config"].get("pad_token_id") or 0),
            pad(types, 0),
            pad([[1] * len(row) for row in pieces], 0),
            [row * longest + piece for row, of_row in enumerate(wanted) for piece in of_row],
        )
        places = model.ops.asarray1i([row for i in group for row in range(*firsts[i : i + 2])])
        vectors[places], backprop_pass = model.layers[0](tuple(map(shim.tensor, inputs)), is_train)
        if is_train:
            passes.append((places, backprop_pass))

    def backprop(gradient: Floats2d) -> list[Any]:
        for places, backprop_pass in passes:
            backprop_pass(gradient[places])
        return []

    return vectors, backprop

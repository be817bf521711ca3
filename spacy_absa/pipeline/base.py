"""What the two trainable components have in common."""

import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import logger
from thinc.api import Model, Optimizer, set_dropout_rate

from ..data.locate import locate
from ..data.record import Label
from ..doc.records import gold_labels
from ..errors import UsageError
from ..models import sharing
from ..models.migration import migrate
from ..models.saving import Saved, model_files, read_saved, restore_model
from ..models.shim import CONFIG, module_shims
from ..ready.catalogue import READY_MODELS
from ..ready.loader import read_component, ready_component
from ..text.tokenizer import add_review_rules
from .ready_start import ready_name, take_encoders, take_heads

# A core idles at the end of each batch, so one of ordinary reviews is not cut in two.
_TOKENS_A_BATCH = 40_000
_DOCS_A_PART, _TOKENS_A_PART = 64, 3000
_LOADING = threading.Lock()


class OpinionPipe(TrainablePipe):
    """`cfg` holds what training learned. Settings from the config are plain attributes."""

    factory: str
    model: Model[Any, Any]
    cfg: dict[str, Any]

    def __init__(
        self,
        nlp: Language,
        model: Model[Any, Any],
        name: str,
        targets: str | None,
        trained_rate_share: float,
    ) -> None:
        self.targets = targets
        if targets not in (None, "ents") and not self._span_key:
            raise UsageError(f'{name}: targets must be "ents" or "spans:<key>", not {targets!r}.')
        self.vocab = nlp.vocab
        self.model = model
        self.name = name
        self.cfg = {}
        self._trained_rate_share = trained_rate_share
        self._lang = nlp.lang
        # A config brings its own tokenizer rules.
        if not nlp.config["initialize"]["before_init"] and ready_name(model):
            add_review_rules(nlp)

    @property
    def fields(self) -> set[str]:
        """The fields of an opinion that this component predicts."""
        return set(self._learned().get("fields", ()))

    def adopt_labels(self, examples: list[Example], *, keep_old: bool) -> None:
        """Take on the examples' aspects and polarities, and go on from what was learned so far."""
        self._require_weights()
        self._adopt_labels(examples, keep_old)
        for shim in module_shims(self.model):
            shim.rate_share = self._trained_rate_share

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        # A batch goes on in parts, so that what follows runs while the encoder is still at work.
        self._learned()
        for batch in _portions(stream, batch_size, _TOKENS_A_BATCH):
            parts = map(list, _portions(batch, _DOCS_A_PART, _TOKENS_A_PART))
            for part in sharing.encoded_ahead(self.model, parts):
                yield from super().pipe(part, batch_size=batch_size)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self._require_weights()
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        losses = {} if losses is None else losses
        losses[self.name] = losses.get(self.name, 0.0) + self._learn(examples, drop)
        if sgd:
            self.finish_update(sgd)
        return losses

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._saved().with_config())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "OpinionPipe":
        files: Any = srsly.msgpack_loads(bytes_data)
        return self._restore((read_saved if CONFIG in files else migrate)(files.__getitem__))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._saved().to_disk(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "OpinionPipe":
        return self._restore(read_component(Path(path)))

    def _learn(self, examples: list[Example], drop: float) -> float:
        return backpropagate(self.model, *self._training_batch(examples), drop)

    def _start_from(self, ready: Saved) -> None:
        """Take what else the ready model's component has, beside its encoder and heads."""

    def _take_heads(self, name: str) -> dict[str, Any] | None:
        if learned := take_heads(self.model, name, self.factory, self._trained_rate_share):
            self._start_from(ready_component(name, self.factory))
        return learned

    def _saved(self) -> Saved:
        return Saved(self._learned(), model_files(self.model))

    def _restore(self, saved: Saved) -> "OpinionPipe":
        restore_model(self.model, saved)
        sharing.forget_vectors(self.model)
        self.cfg = saved.learned
        return self

    def _adopt_labels(self, examples: list[Example], keep_old: bool) -> None:
        raise NotImplementedError

    def _training_batch(self, examples: list[Example]) -> tuple[Any, int]:
        """The model's input, and the number of items that its loss sums over."""
        raise NotImplementedError

    def _initialize_model(self, X: Any, Y: Any = None) -> dict[str, Any] | None:
        """What the heads have learned already, if they start from a ready model."""
        take_encoders(self.model, self._trained_rate_share)
        self.model.initialize(X=X, Y=Y)
        if (name := ready_name(self.model)) and not READY_MODELS[name].reads(self._lang):
            logger.warning(
                "%s starts from English weights, which suit %r badly. Use the multilingual preset.",
                self.name,
                self._lang,
            )
        name = ready_name(sharing.followed(self.model) or self.model)
        return self._take_heads(name) if name else None

    def _learned(self) -> dict[str, Any]:
        """A component that was added bare takes the ready model's weights when first used."""
        if "fields" not in self.cfg:
            with _LOADING:
                name, share = ready_name(self.model), self._trained_rate_share
                is_bare = name and READY_MODELS[name].reads(self._lang) and not self.cfg
                if name and is_bare and (cfg := self._take_heads(name)):
                    take_encoders(self.model, share)
                    self.cfg = cfg
        return self.cfg

    def _require_weights(self) -> None:
        if "fields" not in self._learned():
            raise UsageError(
                f"{self.name} has no weights: the ready model's fit only the default config, in "
                "English. Load a trained pipeline with spacy.load(), train one with "
                "`spacy-absa train`, or call nlp.initialize() with labelled examples."
            )

    @property
    def _span_key(self) -> str:
        kind, _, key = (self.targets or "").partition(":")
        return key if kind == "spans" else ""

    def _has_given_spans(self, doc: Doc) -> bool:
        return self._span_key in doc.spans if self._span_key else doc.has_annotation("ENT_IOB")

    def _given_spans(self, doc: Doc) -> list[Span]:
        """The spans that `targets` names, once each."""
        key = self._span_key
        if len(doc) and not self._has_given_spans(doc):
            source = f"doc.spans[{key!r}]" if key else "doc.ents"
            raise UsageError(
                f"{self.name} has targets={self.targets!r}, but nothing has set {source}. "
                "Add a component that sets it before this one, or assign it yourself."
            )
        spans = doc.spans.get(key, []) if key else doc.ents
        return [
            doc[start:end]
            for start, end in sorted({(s.start, s.end) for s in spans})
            if start < end
        ]

    def _initial_data(
        self, get_examples: Callable[[], Iterable[Example]]
    ) -> tuple[list[Doc], list[Label]]:
        """A few Docs to infer sizes from, and all gold labels."""
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        examples = [example for example in get_examples() if len(example.predicted)]
        labels = [label for example in examples for label in gold_labels(example.reference) or []]
        if not labels:
            raise UsageError(
                f"{self.name} has nothing to learn: the training data holds no opinions. A DocBin "
                "needs store_user_data=True, and the corpus options max_length and augmenter "
                "erase opinions."
            )
        return [example.predicted for example in examples[:10]], labels


def _portions(stream: Iterable[Doc], most_docs: int, most_tokens: int) -> Iterator[Iterator[Doc]]:
    """No Doc is read before it is needed: the tagger then gets what the detector just encoded."""

    def portion(docs: Iterator[Doc]) -> Iterator[Doc]:
        tokens = 0
        for doc in islice(docs, max(most_docs, 1)):
            tokens += len(doc)
            yield doc
            if tokens >= most_tokens:
                return

    stream = iter(stream)
    return (portion(chain([first], stream)) for first in stream)


def backpropagate(model: Model[Any, Any], batch: Any, size: int, drop: float) -> float:
    """The mean loss over the batch's `size` items."""
    if not size:
        return 0.0
    set_dropout_rate(model, drop)
    loss, backprop = model.begin_update(batch)
    backprop(model.ops.alloc1f(1) + 1 / size)
    return float(loss[0]) / size


def located_gold(example: Example) -> list[Label] | None:
    """The example's labels with offsets where they can be told, or None if not annotated."""
    labels = gold_labels(example.reference)
    if not labels:
        return labels
    text = example.reference.text
    if len(text.rstrip()) != len(example.predicted.text.rstrip()):
        raise UsageError(f"An Example's two Docs must have the same text: {text[:60]!r}.")
    return [locate(text, label)[0] for label in labels]

"""One encoding of each text for both components: the detector publishes, the tagger follows."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any
from weakref import WeakKeyDictionary

import spacy
from spacy.attrs import IDX, SENT_START
from spacy.tokens import Doc
from thinc.api import Model, Optimizer, Shim
from thinc.types import Floats2d

from ..doc.question import question_of
from ..errors import UsageError
from .batches import Tok2Vec
from .piece_encoder import Begun
from .shim import ModuleShim

_Result = tuple[list[Floats2d], Callable[[list[Floats2d]], Any]]


class _Latest(threading.local):
    """Each thread keeps the vectors of its latest batch only, and none are left on the Docs."""

    def __init__(self) -> None:
        # Both begin with the Doc's stamp. What is begun waits for several Docs, of which it is one.
        self.vectors: WeakKeyDictionary[Doc, tuple[Any, Floats2d]] = WeakKeyDictionary()
        self.begun: WeakKeyDictionary[Doc, tuple[Any, Any, int]] = WeakKeyDictionary()


_latest = _Latest()


@dataclass
class _Update:
    docs: list[Doc]
    vectors: list[Floats2d]
    gradients: list[Floats2d]
    backprop: Callable[[list[Floats2d]], Any]

    def add(self, gradients: list[Floats2d]) -> list[Doc]:
        for total, gradient in zip(self.gradients, gradients, strict=True):
            total += gradient
        return []


class _Publisher(Shim):
    """Holds back the encoder's backward pass until the tagger has added its gradient."""

    def __init__(self, tok2vec: Tok2Vec) -> None:
        super().__init__(tok2vec)
        self.tok2vec = tok2vec
        self.followed = False
        self.update: _Update | None = None
        self.steps = 0
        self.is_saved = False

    def flush(self) -> None:
        if self.update is not None:
            update, self.update = self.update, None
            update.backprop(update.gradients)

    def finish_update(self, optimizer: Optimizer) -> None:
        # thinc visits this layer before the encoder inside it.
        self.flush()
        self.steps += 1

    def stamp(self, doc: Doc) -> tuple[Any, ...]:
        """Changes with the weights, the question, the tokens or the sentences."""
        return self.id, self.steps, question_of(doc), doc.to_array([IDX, SENT_START]).tobytes()

    def to_bytes(self) -> bytes:
        return b""

    def from_bytes(self, data: bytes) -> "_Publisher":
        return self


@dataclass
class _Link:
    publisher: _Publisher | None = None


def published(tok2vec: Tok2Vec) -> Tok2Vec:
    return Model(
        "published", _publish, init=_init_published, layers=[tok2vec], shims=[_Publisher(tok2vec)]
    )


@spacy.registry.architectures("spacy-absa.DetectorEncoding.v1")
def build_detector_encoding() -> Tok2Vec:
    """The tok2vec of the detector that stands before this component."""
    return Model("detector_encoding", _follow, attrs={"link": _Link()})


def _followers(tagger: Model[Any, Any]) -> list[Model[Any, Any]]:
    return [node for node in tagger.walk() if isinstance(node.attrs.get("link"), _Link)]


def _publisher(tagger: Model[Any, Any]) -> _Publisher | None:
    return next((node.attrs["link"].publisher for node in _followers(tagger)), None)


def _publishers(detector: Model[Any, Any]) -> list[_Publisher]:
    return [shim for node in detector.walk() for shim in node.shims if isinstance(shim, _Publisher)]


def link(detector: Model[Any, Any], tagger: Model[Any, Any]) -> None:
    for node, publisher in product(_followers(tagger), _publishers(detector)):
        publisher.followed = True
        node.attrs["link"].publisher = publisher


def encoded_ahead(detector: Model[Any, Any], parts: Iterable[list[Doc]]) -> Iterable[list[Doc]]:
    """The parts of a batch. The encoder works on the later ones while the earlier are decoded."""
    publisher = next((it for it in _publishers(detector) if "begin" in it.tok2vec.attrs), None)
    if publisher is None:
        return parts
    _latest.vectors.clear()
    read: list[list[Doc]] = []
    sentences: Begun = {}
    for docs in parts:
        read.append(docs)
        # Predicting meets the same fault, and takes it to the pipeline's error handler.
        with suppress(Exception):
            vectors = cache(publisher.tok2vec.attrs["begin"](publisher.tok2vec, docs, sentences))
            for index, doc in enumerate(docs):
                _latest.begun[doc] = publisher.stamp(doc), vectors, index
    return read


def has_other_weights(model: Model[Any, Any]) -> bool:
    """Whether it has layers from spaCy or spacy-transformers."""
    shims = (shim for node in model.walk() for shim in node.shims)
    has_shims = not all(isinstance(shim, ModuleShim | _Publisher) for shim in shims)
    return has_shims or any(node.param_names for node in model.walk())


def note_saved(detector: Model[Any, Any]) -> None:
    for publisher in _publishers(detector):
        publisher.is_saved = True


def forget_vectors(detector: Model[Any, Any]) -> None:
    for publisher in _publishers(detector):
        publisher.steps += 1


def followed(tagger: Model[Any, Any]) -> Tok2Vec | None:
    """The detector's tok2vec, if the tagger reads it."""
    publisher = _publisher(tagger)
    return publisher.tok2vec if publisher else None


def left_behind(tagger: Model[Any, Any]) -> Tok2Vec | None:
    """The followed tok2vec, unless its detector was just saved, as it is in the same pipeline."""
    if (publisher := _publisher(tagger)) is None:
        return None
    was_saved, publisher.is_saved = publisher.is_saved, False
    return None if was_saved else publisher.tok2vec


def stand_alone(tagger: Model[Any, Any], tok2vec: Tok2Vec) -> None:
    """Give a follower without a detector a tok2vec of its own."""
    for node in _followers(tagger):
        if node.attrs["link"].publisher is None and not node.layers:
            node.layers.append(tok2vec)


def _init_published(model: Tok2Vec, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize(X=X)


def _publish(model: Tok2Vec, docs: list[Doc], is_train: bool) -> _Result:
    publisher: Any = model.shims[0]
    if is_train and not publisher.followed:
        return model.layers[0](docs, is_train)
    if is_train:
        publisher.flush()
        vectors, backprop = model.layers[0](docs, is_train)
        gradients = [model.ops.alloc2f(*array.shape) for array in vectors]
        publisher.update = _Update(docs, vectors, gradients, backprop)
        return vectors, publisher.update.add
    stamps = [*map(publisher.stamp, docs)]
    begun = [_latest.begun.pop(doc, (None, None, 0)) for doc in docs]
    if stamps == [stamp for stamp, _, _ in begun]:
        vectors = [result()[index] for _, result, index in begun]
    else:
        _latest.vectors.clear()
        vectors = model.layers[0].predict(docs)
    if publisher.followed:
        _latest.vectors.update(zip(docs, zip(stamps, vectors, strict=True), strict=True))
    return vectors, lambda _: []


def _follow(model: Tok2Vec, docs: list[Doc], is_train: bool) -> _Result:
    if model.layers:
        return model.layers[0](docs, is_train)
    publisher: _Publisher | None = model.attrs["link"].publisher
    if publisher is None:
        raise UsageError(
            "This towe_tagger uses the encoder of a tasd_detector, and none stands before it. "
            'Keep the one-pass detector in the pipeline (disable=["tasd_detector"] switches it '
            "off), or train the tagger with a tok2vec of its own."
        )
    if is_train:
        update = publisher.update
        if update is not None and update.docs == docs:
            return update.vectors, update.add
        return publisher.tok2vec(docs, is_train)
    latest = _latest.vectors
    found = {
        doc: latest[doc][1]
        for doc in docs
        if doc in latest and latest[doc][0] == publisher.stamp(doc)
    }
    if missing := [doc for doc in docs if doc not in found]:
        found.update(zip(missing, publisher.tok2vec.predict(missing), strict=True))
    return [found[doc] for doc in docs], lambda _: []

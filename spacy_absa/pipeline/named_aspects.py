"""A detector's aspects by name through its life: set, encoded, trained and saved."""

import re
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import logger
from thinc.api import Model, Optimizer

from ..data.aspects import OTHER, Aspect, as_aspects
from ..doc.opinion import Opinion
from ..doc.records import gold_labels
from ..errors import UsageError
from ..formats.aspects import read_aspects
from ..models.saving import Saved
from ..models.shim import Files
from .base import backpropagate
from .naming import Detect, Namer, Scheme
from .relabelling import names_of, unused

FOLDER = "topics"

_KEY = "named_aspects"
_NOT_IN_A_KEY = re.compile(r"[.:=\[\]]|^[#;@*]")
_BUILDING = threading.RLock()

Rename = Callable[[list[Doc], list[list[Opinion]]], list[list[Opinion]]]


class NamedAspects:
    """`setting` is the config's `aspects`. Nothing is built or encoded until it is needed."""

    def __init__(self, setting: Any, detector: Model[Any, Any], detect: Detect) -> None:
        self._detector, self._detect = detector, detect
        if isinstance(setting, dict) and (
            odd := [*filter(_NOT_IN_A_KEY.search, map(str, setting))]
        ):
            raise UsageError(
                f"A spaCy config cannot save the key {odd[0]!r}. Give the aspects as a list, "
                'such as [{"name": "...", "description": "..."}].'
            )
        # A file is not read yet: a saved pipeline has its content, and needs no file.
        self._unread = str(setting) if isinstance(setting, str | Path) else None
        self._aspects = (
            None if setting is None or self._unread is not None else read_aspects(setting)
        )
        # spaCy doubles each $ when it saves a config.
        self._setting = re.sub(
            r"\$+", "$", self._unread or "".join(sorted(map(repr, self._aspects or ())))
        )
        self._files: Files = {}
        self._namer: Namer | None = None
        self._scheme: Scheme | None = None

    @property
    def aspects(self) -> list[Aspect] | None:
        if self._unread is not None:
            self._set(read_aspects(self._unread))
        return self._aspects

    @property
    def namer(self) -> Namer:
        self.require_head()
        with _BUILDING:
            self._namer = self._namer or Namer(self._files, self._detector)
            return self._namer

    def rename_to(self, aspects: Any) -> None:
        if aspects is not None:
            self.require_head()
        self._set(None if aspects is None else read_aspects(aspects))

    def take_head(self, files: Files) -> None:
        self._files = files
        self._namer = self._scheme = None

    def require_head(self) -> None:
        if not self._files:
            raise UsageError(
                "This pipeline cannot take aspects by name: it gives those that it was trained on. "
                "Use a ready model, or train with --base ready --aspects FILE."
            )

    def renaming(self) -> Rename:
        """Ask before a batch is encoded: encoding the examples would take that batch's place."""
        with _BUILDING:
            if not (aspects := self.aspects):
                return lambda _, opinions: opinions
            self._scheme = self._scheme or self.namer.encode(aspects, self._detect)
            return partial(self.namer.rename, scheme=self._scheme)

    def add_names(self, examples: list[Example]) -> None:
        """The data's aspects that have not been named join those that have."""
        labels = [label for it in examples for label in gold_labels(it.reference) or []]
        named = self.aspects or []
        if new := unused(names_of(labels, "aspect"), [OTHER, *(it.name for it in named)]):
            logger.warning("These aspects of the data join the named ones: %s.", ", ".join(new))
        self.rename_to([*named, *new])
        self.renaming()

    def learn(self, examples: list[Example], drop: float, rate_share: float) -> float:
        """Without names the head is not trained, and the encoder moves away from under it."""
        if not self.aspects:
            self.take_head({})
            return 0.0
        self.renaming()
        assert self._scheme is not None
        self.namer.shim.rate_share = rate_share
        batch = self.namer.training_batch(examples, self._scheme)
        return backpropagate(self.namer.model, batch, len(batch.queries), drop)

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._namer:
            self._namer.model.finish_update(optimizer)

    def add_to(self, saved: Saved) -> Saved:
        head = self._files | (self._namer.shim.files() if self._namer else {})
        files = saved.files | {f"{FOLDER}/{name}": content for name, content in head.items()}
        if not (self.aspects or self._setting):
            return saved._replace(files=files)
        aspects = [aspect._asdict() for aspect in self.aspects or []]
        return Saved(saved.learned | {_KEY: {"setting": self._setting, "aspects": aspects}}, files)

    def take_from(self, saved: Saved) -> Saved:
        """What is left of it. Saved aspects hold, unless the config has been given others."""
        learned = dict(saved.learned)
        named = learned.pop(_KEY, None)
        self.take_head(saved.folder(FOLDER))
        if named and self._setting in ("", named["setting"]):
            self._set(as_aspects(named["aspects"]) if named["aspects"] else None)
        if learned and self.aspects:
            self.require_head()
        return saved._replace(learned=learned)

    def _set(self, aspects: list[Aspect] | None) -> None:
        self._aspects, self._unread = aspects, None
        self._scheme = None

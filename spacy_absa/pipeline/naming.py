"""Gives each opinion the aspect, of those that the user has named, that fits it best."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy
import torch
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Model
from torch import Tensor

from ..data.aspects import Aspect
from ..data.names import folded
from ..doc.opinion import Opinion
from ..doc.records import to_opinion
from ..engine.topics import matcher
from ..models import sharing
from ..models.iog import Query
from ..models.piece_encoder import encoder_shims
from ..models.shim import Files, shim_of
from ..models.topics import TopicInput, build_topics
from ..nn.topics import Kind, Lines, Wordings, corrected, match
from ..ready.difference import PHRASES
from ..ready.phrases import PhraseEncoder, TargetVectors, english_phrases
from ..text.passages import split_passages, touching
from ..text.scripts import ANY_LANGUAGE
from ..text.tokenizer import blank_pipeline
from .base import located_gold
from .quoted import QuotedExamples
from .wordings import Phrase, aspect_names, phrases_of

_EXAMPLES_A_BATCH = 256
_OPINIONS_A_MATCH = 256

Detect = Callable[[list[Doc]], list[list[Opinion]]]
Statement = tuple[Any, ...]

# The aspects that the detector gave before they were renamed, for as long as the Doc lives.
_own_aspects: WeakKeyDictionary[Doc, dict[tuple[Any, ...], str | None]] = WeakKeyDictionary()


def own_aspect(opinion: Opinion) -> str | None:
    """The tagger goes by this, so that naming aspects does not change the opinion words."""
    anchor = opinion.target or opinion.sent
    renamed = _own_aspects.get(anchor.doc, {}) if anchor else {}
    return renamed.get(_key(opinion), opinion.aspect) if renamed else opinion.aspect


def statement(opinion: Opinion) -> Statement:
    """The opinions of a Doc that agree in this are one, if they get the same aspect."""
    places = (span and (span.start_char, span.end_char) for span in (opinion.target, opinion.sent))
    return (*places, opinion.polarity)


def _key(opinion: Opinion) -> tuple[Any, ...]:
    return statement(opinion), opinion.aspect


def _texts(opinions: list[list[Opinion]]) -> list[str | None]:
    return [it.target.text if it.target else None for of_doc in opinions for it in of_doc]


class Scheme(NamedTuple):
    """The user's aspects, encoded once."""

    names: list[str]
    lines: Lines
    quoted: QuotedExamples


class Namer:
    """The topic head, which reads the encoding of the `detector` model."""

    def __init__(self, files: Files, detector: Model[Any, Any]) -> None:
        self.model = build_topics()
        self.shim = shim_of(self.model.get_ref("heads"))
        self.shim.restore(files)
        # A multilingual head brings the layers that read names, in any language.
        untuned = files.get(PHRASES)
        self._lang = ANY_LANGUAGE if untuned else "en"
        self._embed = (
            PhraseEncoder(encoder_shims(detector)[0], untuned) if untuned else english_phrases()
        )
        self._targets = TargetVectors(self._embed)
        sharing.link(detector, self.model)

    def topics(self, docs: list[Doc], opinions: list[list[Opinion]]) -> numpy.ndarray:
        """A unit vector for each opinion, end to end."""
        queries = [
            query
            for doc, of_doc in zip(docs, opinions, strict=True)
            for query in self._queries(doc, of_doc)
        ]
        asked = list(dict.fromkeys(query.passage.doc for query in queries))
        if not asked:
            return numpy.zeros((0, self.shim.cfg["width"]), "f")
        return numpy.asarray(self.model.predict(TopicInput(asked, queries)))

    def encode(self, aspects: list[Aspect], detect: Detect) -> Scheme:
        phrases = list(phrases_of(aspects))
        texts, kinds, owners = zip(*phrases, strict=True)
        wordings = Wordings(*map(self.shim.tensor, (self._embed(texts), kinds, owners)))
        with torch.no_grad():
            lines = self.shim.module.prepare(wordings)
        examples = [phrase for phrase in phrases if phrase.kind == Kind.EXAMPLE]
        if shown := list(self._shown(examples, lines, detect)):
            lines = corrected(lines, *map(torch.stack, zip(*shown, strict=True)))
        return Scheme(aspect_names(aspects), lines, QuotedExamples(examples, self._lang))

    def best_fits(
        self, topics: numpy.ndarray, targets: list[str | None], lines: Lines
    ) -> list[int]:
        opinions = numpy.hstack([topics, self._targets(targets)], dtype="f")
        firsts = range(0, len(opinions), _OPINIONS_A_MATCH)
        parts = (opinions[first : first + _OPINIONS_A_MATCH] for first in firsts)
        return [best for part in parts for best in matcher(lines)(part)[0].tolist()]

    def rename(
        self, docs: list[Doc], opinions: list[list[Opinion]], scheme: Scheme
    ) -> list[list[Opinion]]:
        """Two opinions that then differ in nothing are one."""
        best = iter(self.best_fits(self.topics(docs, opinions), _texts(opinions), scheme.lines))
        renamed = []
        for doc, of_doc in zip(docs, opinions, strict=True):
            kept, own = [], {}
            for opinion, quoted in zip(of_doc, scheme.quoted.owners(of_doc), strict=True):
                number = next(best)
                named = replace(opinion, aspect=scheme.names[number if quoted is None else quoted])
                if _key(named) not in own:
                    own[_key(named)] = opinion.aspect
                    kept.append(named)
            _own_aspects[doc] = own
            renamed.append(kept)
        return renamed

    def training_batch(self, examples: list[Example], scheme: Scheme) -> TopicInput:
        numbers = {folded(name): number for number, name in enumerate(scheme.names)}
        queries: list[Query] = []
        targets, gold = [], []
        for example in examples:
            doc = example.predicted
            for label in located_gold(example) or []:
                opinion = to_opinion(doc, doc.text, label)
                number = numbers.get(folded(label.get("aspect") or ""))
                if opinion and number is not None and split_passages(doc):
                    queries += self._queries(doc, [replace(opinion, aspect=None)])
                    targets += _texts([[opinion]])
                    gold.append(number)
        docs = [example.predicted for example in examples]
        return TopicInput(docs, queries, scheme.lines, self._targets(targets), gold)

    def _shown(
        self, examples: list[Phrase], lines: Lines, detect: Detect
    ) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Of each example, the opinion that fits its aspect best, with its logits and aspect."""
        for batch in minibatch(examples, _EXAMPLES_A_BATCH):
            docs = [blank_pipeline(self._lang).make_doc(example.text) for example in batch]
            found = detect(docs)
            vectors = [self.topics(docs, found), self._targets(_texts(found))]
            opinions, counts = self.shim.tensor(numpy.hstack(vectors)), [*map(len, found)]
            parts = zip(opinions.split(counts), match(opinions, lines).split(counts), strict=True)
            for example, (its, logits) in zip(batch, parts, strict=True):
                if len(its):
                    best = logits.softmax(1)[:, example.owner].argmax()
                    yield its[best], logits[best], self.shim.tensor(example.owner)

    def _queries(self, doc: Doc, opinions: list[Opinion]) -> Iterator[Query]:
        passages = split_passages(doc) if opinions else []
        for opinion in opinions:
            words = next(iter(opinion.opinion_words), None)
            anchor = opinion.target or words or opinion.sent or doc[:]
            chars = anchor.start_char, anchor.end_char
            passage = passages[min(touching(passages, *chars).start, len(passages) - 1)]
            yield Query(
                passage,
                passage.positions(*chars) if opinion.target else None,
                self._number(own_aspect(opinion), "aspects"),
                self._number(opinion.polarity, "polarities"),
            )

    def _number(self, label: str | None, kind: str) -> int:
        known: list[str | None] = self.shim.cfg[kind]
        return known.index(label) + 1 if label in known else 0

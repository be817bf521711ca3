"""Gives each opinion the aspect, of those that the user has named, that fits it best."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy
import torch
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..data.aspects import Aspect
from ..data.names import folded
from ..doc.opinion import Opinion
from ..doc.records import to_opinion
from ..engine.topics import matcher
from ..models import sharing
from ..models.iog import Query
from ..models.shim import Files, shim_of
from ..models.topics import TopicInput, build_topics
from ..nn.topics import Kind, Lines, Wordings
from ..ready.phrases import phrase_vectors
from ..text.passages import split_passages, touching
from ..text.tokenizer import blank_pipeline
from .base import located_gold
from .quoted import QuotedExamples
from .wordings import aspect_names, phrases_of

_EXAMPLES_A_BATCH = 256
_OPINIONS_A_MATCH = 256

Detect = Callable[[list[Doc]], list[list[Opinion]]]

# The aspects that the detector gave before they were renamed, for as long as the Doc lives.
_own_aspects: WeakKeyDictionary[Doc, dict[tuple[Any, ...], str | None]] = WeakKeyDictionary()


def own_aspect(opinion: Opinion) -> str | None:
    """The tagger goes by this, so that naming aspects does not change the opinion words."""
    anchor = opinion.target or opinion.sent
    renamed = _own_aspects.get(anchor.doc, {}) if anchor else {}
    return renamed.get(_key(opinion), opinion.aspect) if renamed else opinion.aspect


def _key(opinion: Opinion) -> tuple[Any, ...]:
    places = (span and (span.start_char, span.end_char) for span in (opinion.target, opinion.sent))
    return (*places, opinion.aspect, opinion.polarity)


class Scheme(NamedTuple):
    """The user's aspects, encoded once."""

    names: list[str]
    wordings: Wordings
    quoted: QuotedExamples


class Namer:
    """The topic head, which reads the encoding of the `detector` model."""

    def __init__(self, files: Files, detector: Model[Any, Any]) -> None:
        self.model = build_topics()
        self.shim = shim_of(self.model.get_ref("heads"))
        self.shim.restore(files)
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
        vectors = [phrase_vectors([phrase.text for phrase in phrases])]
        examples = [phrase for phrase in phrases if phrase.kind == Kind.EXAMPLE]
        for first in range(0, len(examples), _EXAMPLES_A_BATCH):
            batch = examples[first : first + _EXAMPLES_A_BATCH]
            docs = [blank_pipeline("en").make_doc(example.text) for example in batch]
            found = detect(docs)
            vectors.append(self.topics(docs, found))
            phrases += [
                example._replace(kind=Kind.OPINION)
                for example, opinions in zip(batch, found, strict=True)
                for _ in opinions
            ]
        _, kinds, owners = zip(*phrases, strict=True)
        wordings = Wordings(*map(self.shim.tensor, (numpy.concatenate(vectors), kinds, owners)))
        return Scheme(aspect_names(aspects), wordings, QuotedExamples(examples))

    def lines(self, scheme: Scheme) -> Lines:
        with torch.no_grad():
            lines: Lines = self.shim.module.prepare(scheme.wordings)
        return lines

    def best_fits(self, topics: numpy.ndarray, lines: Lines) -> list[int]:
        firsts = range(0, len(topics), _OPINIONS_A_MATCH)
        parts = (topics[first : first + _OPINIONS_A_MATCH].astype("f") for first in firsts)
        return [best for part in parts for best in matcher(lines)(part)[0].tolist()]

    def rename(
        self, docs: list[Doc], opinions: list[list[Opinion]], scheme: Scheme, lines: Lines
    ) -> list[list[Opinion]]:
        """Two opinions that then differ in nothing are one."""
        best = iter(self.best_fits(self.topics(docs, opinions), lines))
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
        queries, gold = [], []
        for example in examples:
            doc, by_number = example.predicted, defaultdict(list)
            for label in located_gold(example) or []:
                opinion = to_opinion(doc, doc.text, label)
                number = numbers.get(folded(label.get("aspect") or ""))
                if opinion and number is not None and split_passages(doc):
                    by_number[number].append(replace(opinion, aspect=None))
            for number, opinions in by_number.items():
                queries += self._queries(doc, opinions)
                gold += [number] * len(opinions)
        return TopicInput([it.predicted for it in examples], queries, scheme.wordings, gold)

    def _queries(self, doc: Doc, opinions: list[Opinion]) -> Iterator[Query]:
        passages = split_passages(doc) if opinions else []
        for opinion in opinions:
            words = next(iter(opinion.opinion_words), None)
            anchor = opinion.target or words or opinion.sent or doc[:]
            chars = anchor.start_char, anchor.end_char
            passage = passages[min(touching(passages, *chars).start, len(passages) - 1)]
            labels = (own_aspect(opinion), "aspects"), (opinion.polarity, "polarities")
            known = ([None, *self.shim.cfg[key]] for _, key in labels)
            numbers = [
                names.index(name) if name in names else 0
                for (name, _), names in zip(labels, known, strict=True)
            ]
            yield Query(passage, opinion.target and passage.positions(*chars), *numbers)

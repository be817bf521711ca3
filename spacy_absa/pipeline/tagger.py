"""`towe_tagger`: finds the opinion words of each target."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import logger, minibatch
from thinc.api import Model

from ..data.names import folded
from ..data.record import Label, TextSpan
from ..data.scoring import JOINT_TASKS, Scores, score_opinion_words, score_opinions
from ..doc.opinion import Opinion, get_opinions, has_opinions_set, placed_span, set_opinions
from ..doc.records import gold_labels, scored_texts, to_opinion
from ..errors import UsageError
from ..models import sharing
from ..models.iog import GoldWords, Query, TaggerInput
from ..models.saving import OTHER_LAYERS, Saved, model_files
from ..models.transformer import build_transformer
from ..text.passages import Passage, split_passages, touching
from .base import OpinionPipe, located_gold
from .detector import TASDDetector
from .naming import own_aspect
from .relabelling import LABEL_KEYS, adopted_names, names_of

_DOCS_A_BATCH = 256


class TOWETagger(OpinionPipe):
    factory = "towe_tagger"

    def __init__(
        self,
        nlp: Language,
        model: Model[Any, Any],
        name: str,
        targets: str | None,
        trained_rate_share: float,
    ) -> None:
        super().__init__(nlp, model, name, targets, trained_rate_share)
        detectors = [pipe for _, pipe in nlp.components if isinstance(pipe, TASDDetector)]
        self._detector = detectors[-1] if detectors else None
        if self._detector is not None:
            sharing.link(self._detector.model, model)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        docs, labels = self._initial_data(get_examples)
        labels = [label for label in labels if label.get("opinion_words")]
        if not labels:
            logger.warning(
                "%s: the training data has no opinion words, so it finds none.", self.name
            )
        aspects, polarities = names_of(labels, "aspect"), names_of(labels, "polarity")
        counts = {"aspect_count": len(aspects), "polarity_count": len(polarities)}
        fields = ["opinion_words"] if labels else []
        learned = {"aspects": aspects, "polarities": polarities, "fields": fields}
        if start := self._initialize_model(TaggerInput(docs, []), counts):
            self.cfg = start
            self._relabel(learned)
        self.cfg = learned

    def _adopt_labels(self, examples: list[Example], keep_old: bool) -> None:
        _, labels = self._initial_data(lambda: examples)
        labels = [label for label in labels if label.get("opinion_words")]
        if not labels:
            return
        learned: dict[str, Any] = {"fields": ["opinion_words"]}
        for key, field in LABEL_KEYS.items():
            learned[key] = adopted_names(self.cfg[key], names_of(labels, field), field, keep_old)
        self._relabel(learned)
        self.cfg = learned

    def predict(self, docs: Iterable[Doc]) -> list[list[Opinion]]:
        docs = list(docs)
        opinions = [self._opinions_to_tag(doc) for doc in docs]
        self._require_weights()
        return self._tag(docs, opinions) if self.fields else opinions

    def set_annotations(self, docs: Iterable[Doc], opinions: list[list[Opinion]]) -> None:
        for doc, tagged in zip(docs, opinions, strict=True):
            set_opinions(doc, tagged)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> Scores:
        """`towe` reruns the tagger on the gold targets; the others score the pipeline's output."""
        examples = list(examples)
        fields = self.fields | (self._detector.fields if self._detector else set())
        batches = minibatch(examples if self.fields else [], _DOCS_A_BATCH)
        words = score_opinion_words(pair for batch in batches for pair in self._on_gold(batch))
        return words | score_opinions(scored_texts(examples), fields, JOINT_TASKS)

    def _saved(self) -> Saved:
        """A tagger that is saved without its detector takes the encoder along."""
        saved, tok2vec = super()._saved(), sharing.left_behind(self.model)
        encoder = model_files(tok2vec) if tok2vec else {}
        return saved if OTHER_LAYERS in encoder else saved._replace(files=encoder | saved.files)

    def _restore(self, saved: Saved) -> OpinionPipe:
        if saved.folder("encoder"):
            sharing.stand_alone(self.model, build_transformer(name=""))
        return super()._restore(saved)

    def _relabel(self, learned: dict[str, Any]) -> None:
        sources = ([_number(name, self.cfg[key]) for name in learned[key]] for key in LABEL_KEYS)
        self.model.attrs["relabel"](self.model, *sources)

    def _opinions_to_tag(self, doc: Doc) -> list[Opinion]:
        opinions = list(get_opinions(doc))
        assigned = bool(opinions) or has_opinions_set(doc)
        if self.targets is None and not assigned:
            raise UsageError(
                f"{self.name} has no targets to work on. Put a tasd_detector before it, set "
                'targets to "ents" or "spans:<key>" in its config, or assign doc._.opinions first.'
            )
        # A detector on the same spans has already left out those without an opinion.
        judged = assigned and self._detector is not None and self._detector.targets == self.targets
        if self.targets is None or judged or (assigned and not self._has_given_spans(doc)):
            return opinions
        taken = {(op.target.start, op.target.end) for op in opinions if op.target}
        spans = [span for span in self._given_spans(doc) if (span.start, span.end) not in taken]
        return opinions + [Opinion(target=span) for span in spans]

    def _queries(self, passages: list[Passage], opinion: Opinion) -> list[Query]:
        """One query, except for an implicit opinion that is not tied to a single sentence."""
        aspect = _number(own_aspect(opinion), self.cfg["aspects"])
        polarity = _number(opinion.polarity, self.cfg["polarities"])
        anchor = opinion.target or opinion.sent
        if anchor is None:
            return [Query(passage, None, aspect, polarity) for passage in passages]
        chars = (anchor.start_char, anchor.end_char)
        scope = [passages[index] for index in touching(passages, *chars)]
        if opinion.target is None:
            return [Query(passage, None, aspect, polarity) for passage in scope]
        return [
            Query(passage, passage.positions(*chars), aspect, polarity) for passage in scope[:1]
        ]

    def _tag(self, docs: list[Doc], opinions: list[list[Opinion]]) -> list[list[Opinion]]:
        queries: list[list[list[Query]]] = []
        for doc, doc_opinions in zip(docs, opinions, strict=True):
            passages = split_passages(doc) if doc_opinions else []
            queries.append([self._queries(passages, opinion) for opinion in doc_opinions])
        flat = [query for of_doc in queries for of_opinion in of_doc for query in of_opinion]
        asked = list(dict.fromkeys(query.passage.doc for query in flat))
        answers = iter(self.model.predict(TaggerInput(asked, flat)) if flat else [])

        def words(of_opinion: list[Query]) -> tuple[Span, ...]:
            spans = [
                query.passage.trimmed_span(*span)
                for query in of_opinion
                for span in next(answers)
                if len(of_opinion) == 1 or span[0] in query.passage.core
            ]
            return tuple(filter(None, spans))

        return [
            [
                replace(op, opinion_words=words(of_opinion))
                for op, of_opinion in zip(*pair, strict=True)
            ]
            for pair in zip(opinions, queries, strict=True)
        ]

    def _training_batch(self, examples: list[Example]) -> tuple[TaggerInput, int]:
        queries, gold = [], []
        for example in examples if self.fields else []:
            doc, labels = example.predicted, located_gold(example)
            text, passages = doc.text, split_passages(doc)
            for label in filter(_asks_for_words, labels or []):
                opinion = to_opinion(doc, text, label)
                if opinion is not None:
                    # An implicit opinion without a sentence is learned where its words are.
                    sent = opinion.sent or next(iter(opinion.opinion_words), None)
                    for query in self._queries(passages, replace(opinion, sent=sent)):
                        queries.append(query)
                        gold.append(_gold_words(query.passage, label["opinion_words"]))
        return TaggerInput([example.predicted for example in examples], queries, gold), len(queries)

    def _on_gold(self, examples: list[Example]) -> list[tuple[list[TextSpan], list[TextSpan]]]:
        """Gold and predicted opinion words for each gold target."""
        pairs: list[tuple[list[TextSpan], list[TextSpan]]] = []
        gold = []
        opinions: list[list[Opinion]] = []
        for example in examples:
            doc, text = example.predicted, example.predicted.text
            opinions.append([])
            for label in filter(_asks_for_words, gold_labels(example.reference) or []):
                if opinion := to_opinion(doc, text, label):
                    gold.append(label["opinion_words"])
                    opinions[-1].append(opinion)
                else:
                    pairs.append((label["opinion_words"], []))
        tagged = self._tag([example.predicted for example in examples], opinions)
        for words, opinion in zip(gold, chain.from_iterable(tagged), strict=True):
            pairs.append((words, [placed_span(span) for span in opinion.opinion_words]))
        return pairs


def _number(name: str | None, names: list[str]) -> int:
    same = (at for at, known in enumerate(names, 1) if name and folded(known) == folded(name))
    return names.index(name) + 1 if name in names else next(same, 0)


def _asks_for_words(label: Label) -> bool:
    return "opinion_words" in label


def _gold_words(passage: Passage, words: list[TextSpan]) -> GoldWords:
    located = [span for span in words if isinstance(span, dict)]
    spans = [passage.positions(span["start"], span["end"]) for span in located]
    return GoldWords([span for span in spans if span], complete=len(located) == len(words))

"""`tasd_detector`: finds (target, aspect, polarity), implicit targets included."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import logger
from thinc.api import Model, Optimizer

from ..data.aspects import OTHER, as_aspects
from ..data.record import Label, label_fields
from ..data.scoring import DETECTOR_TASKS, Scores, score_opinions
from ..decoding.calibration import Calibration
from ..decoding.opinions import Found
from ..doc.opinion import Opinion, get_opinions, set_opinions
from ..doc.records import gold_labels, scored_texts, to_label
from ..errors import UsageError
from ..models.detection import DetectorInput, Labels, Relabelling
from ..models.saving import Saved
from ..text.emoji import has_emoji
from ..text.passages import Passage, split_passages
from . import given_spans
from .base import OpinionPipe, located_gold
from .detector_gold import align
from .detector_scale import fit_scale
from .named_aspects import NamedAspects
from .relabelling import LABEL_KEYS, adopted_names, label_mix, names_of, unused

_LOWEST_SCORE = 0.02
# Not the threshold, so that an aspect does not depend on it.
_LEAST_IN_AN_EXAMPLE = 0.3
_MOST_TO_COMPARE = 1000


def check_threshold(threshold: float | None, subject: str) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise UsageError(f"{subject} must lie in 0..1, not {threshold}.")


class TASDDetector(OpinionPipe):
    factory = "tasd_detector"

    def __init__(
        self,
        nlp: Language,
        model: Model[Any, Any],
        name: str,
        targets: str | None,
        trained_rate_share: float,
        threshold: float | None,
        aspects: Any,
    ) -> None:
        super().__init__(nlp, model, name, targets, trained_rate_share)
        check_threshold(threshold, f"{name}: threshold")
        self.threshold = threshold
        self._named = NamedAspects(aspects, model, self._find_in_examples)

    @property
    def aspects(self) -> tuple[str, ...]:
        if named := self._named.aspects:
            return (*(aspect.name for aspect in named if aspect.name != OTHER), OTHER)
        return tuple(self._learned().get("aspects", ()))

    @property
    def polarities(self) -> tuple[str, ...]:
        return tuple(self._learned().get("polarities", ()))

    def name_aspects(self, aspects: Any) -> None:
        """From now on give these aspects, as `spacy_absa.load` takes them. None gives its own."""
        self._require_weights()
        self._named.rename_to(aspects)

    def topic_vectors(self, docs: Iterable[Doc]) -> list[numpy.ndarray]:
        """What each opinion of each Doc is about, as a unit vector like `phrase_vectors`' own."""
        self._require_weights()
        docs = list(docs)
        opinions = [list(get_opinions(doc)) for doc in docs]
        topics = self._named.namer.topics(docs, opinions)
        return numpy.split(topics, list(accumulate(map(len, opinions))))[:-1]

    def match_topics(
        self, topics: numpy.ndarray, targets: list[str | None], aspects: Any
    ) -> list[str]:
        """The aspect that each opinion with these `topic_vectors` and targets would get."""
        namer = self._named.namer
        scheme = namer.encode(as_aspects(aspects), self._find_in_examples)
        return [scheme.names[number] for number in namer.best_fits(topics, targets, scheme.lines)]

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        docs, labels = self._initial_data(get_examples)
        learned = {
            "aspects": names_of(labels, "aspect"),
            "polarities": names_of(labels, "polarity"),
            "fields": sorted(_fields(labels)),
            "calibration": Calibration()._asdict(),
        }
        self._named.take_head({})
        if start := self._initialize_model(DetectorInput(docs, [], _labels(learned))):
            self.cfg = start
            learned = self._relabel(list(get_examples()), learned)
        elif self._named.aspects:
            self._named.require_head()
        self.cfg = learned

    def _adopt_labels(self, examples: list[Example], keep_old: bool) -> None:
        _, labels = self._initial_data(lambda: examples)
        learned = dict(self.cfg)
        for key, field in LABEL_KEYS.items():
            learned[key] = adopted_names(self.cfg[key], names_of(labels, field), field, keep_old)
        if not self._named.aspects and (dropped := unused(self.cfg["aspects"], learned["aspects"])):
            logger.warning("The data lacks these aspects, so they go: %s.", ", ".join(dropped))
        # Data without targets teaches that all are implicit, so the model stops naming them.
        learned["fields"] = sorted(_fields(labels) | self.fields - {"target"})
        learned["calibration"] = Calibration()._asdict()
        self.cfg = self._relabel(examples, learned)

    def predict(self, docs: Iterable[Doc]) -> list[list[Opinion]]:
        self._require_weights()
        docs = list(docs)
        if self.targets is None:
            return self._detect(docs, *self._scale())
        return self.judge(docs, [*map(self._given_spans, docs)])

    def judge(self, docs: Iterable[Doc], spans: list[list[Span]]) -> list[list[Opinion]]:
        """The opinions about each Doc's spans. A plain mention gets none."""
        self._require_weights()
        if "target" not in self.fields:
            raise UsageError(
                f"{self.name} learned from data without targets, so it cannot take any."
            )
        return self._detect(list(docs), *self._scale(), spans)

    def set_annotations(self, docs: Iterable[Doc], opinions: list[list[Opinion]]) -> None:
        for doc, found in zip(docs, opinions, strict=True):
            set_opinions(doc, found)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> Scores:
        return score_opinions(scored_texts(examples), self.fields, DETECTOR_TASKS)

    def calibrate(self, examples: list[Example]) -> None:
        """Fit the scores and the default threshold to examples that it did not train on."""
        found = self._detect([each.predicted for each in examples], Calibration(), _LOWEST_SCORE)
        texts = [
            (gold, sorted(map(to_label, opinions), key=lambda label: -label["score"]))
            for example, opinions in zip(examples, found, strict=True)
            if (gold := gold_labels(example.reference)) is not None
        ]
        self.cfg["calibration"] = fit_scale(texts)._asdict()

    def finish_update(self, sgd: Optimizer) -> None:
        self._named.finish_update(sgd)
        super().finish_update(sgd)

    def _learn(self, examples: list[Example], drop: float) -> float:
        loss = super()._learn(examples, drop)
        return loss + self._named.learn(examples, drop, self._trained_rate_share)

    def _saved(self) -> Saved:
        return self._named.add_to(super()._saved())

    def _restore(self, saved: Saved) -> OpinionPipe:
        return super()._restore(self._named.take_from(saved))

    def _start_from(self, ready: Saved) -> None:
        self._named.take_from(ready)

    def _scale(self) -> tuple[Calibration, float]:
        """The calibration, and the threshold as a raw score."""
        scale = Calibration(**self.cfg["calibration"])
        threshold = scale.threshold if self.threshold is None else self.threshold
        return scale, max(scale.raw_score(threshold), _LOWEST_SCORE)

    def _relabel(self, examples: list[Example], learned: dict[str, Any]) -> dict[str, Any]:
        """Rebuild the model for the labels of `learned`, from those that it now predicts."""
        if self._named.aspects:
            self._named.add_names(examples)
            learned = learned | {"aspects": self.cfg["aspects"]}
        sample = examples[:: len(examples) // _MOST_TO_COMPARE + 1]
        found = self._find([example.predicted for example in sample], Calibration(), 0.1)
        texts = [
            (located_gold(example) or [], [*map(to_label, opinions)])
            for example, opinions in zip(sample, found, strict=True)
        ]
        mixes = [
            label_mix(self.cfg[key], learned[key], field, texts)
            for key, field in LABEL_KEYS.items()
        ]
        if relabel := self.model.attrs.get("relabel"):
            relabel(self.model, Relabelling(_labels(learned), *mixes))
        return learned

    def _training_batch(self, examples: list[Example]) -> tuple[DetectorInput, int]:
        labels = _labels(self.cfg)
        passages, gold = align(examples, labels, with_aspects=not self._named.aspects)
        docs = [example.predicted for example in examples]
        return DetectorInput(docs, passages, labels, gold), len(passages)

    def _detect(
        self,
        docs: list[Doc],
        scale: Calibration,
        floor: float,
        spans: list[list[Span]] | None = None,
    ) -> list[list[Opinion]]:
        rename = self._named.renaming()
        return rename(docs, self._find(docs, scale, floor, spans))

    def _find_in_examples(self, docs: list[Doc]) -> list[list[Opinion]]:
        return self._find(docs, Calibration(), _LEAST_IN_AN_EXAMPLE)

    def _find(
        self,
        docs: list[Doc],
        scale: Calibration,
        floor: float,
        spans: list[list[Span]] | None = None,
    ) -> list[list[Opinion]]:
        """With the detector's own aspects. Given `spans`, only the opinions about those."""
        labels = _labels(self.cfg)
        distinct = list(dict.fromkeys(docs))
        passages = [passage for doc in distinct for passage in split_passages(doc)]
        given = given_spans.places(passages, dict(zip(docs, spans, strict=True))) if spans else {}
        found: list[Found] = []
        if passages:
            batch = DetectorInput(distinct, passages, labels, floor=floor, given=[*given])
            found = self.model.predict(batch)
        found.sort(key=lambda item: item[2:4])
        opinions: dict[Doc, list[Opinion]] = defaultdict(list)
        judged: dict[Doc, list[Opinion]] = defaultdict(list)
        for item, score in zip(found, scale.apply([item.score for item in found]), strict=True):
            passage = passages[item.passage]
            aspect, polarity = labels.aspects[item.aspect], labels.polarities[item.polarity]
            request = item.request if "request" in self.cfg["fields"] else None
            if item.is_given and item.target:
                judged[passage.doc] += [
                    Opinion(
                        span, aspect, polarity, (), _sentence(passage), round(score, 4), request
                    )
                    for span in given[item.passage, *item.target]
                ]
            elif place := _place(passage, item.target):
                opinions[passage.doc].append(
                    Opinion(place[0], aspect, polarity, (), place[1], round(score, 4), request)
                )
        if spans is None:
            return [opinions[doc] for doc in docs]
        return [
            given_spans.move_to(of_doc, opinions[doc], judged[doc])
            for doc, of_doc in zip(docs, spans, strict=True)
        ]


def _fields(labels: list[Label]) -> set[str]:
    """Data in which nothing is a request cannot teach what one is."""
    requests = {"request" for label in labels if label.get("request")}
    return requests.union(*map(label_fields, labels)) - {"opinion_words"}


def _labels(cfg: dict[str, Any]) -> Labels:
    return Labels(cfg["aspects"] or [None], cfg["polarities"] or [None], "target" in cfg["fields"])


def _place(passage: Passage, target: tuple[int, int] | None) -> tuple[Span | None, Span] | None:
    """The target and its sentence, or None if the target is punctuation or another passage's."""
    if target is None or all(map(has_emoji, passage.words.texts[slice(*target)])):
        return None, passage.span(passage.core.start, passage.core.stop)
    span = passage.target_span(*target) if target[0] in passage.core else None
    return (span, _sentence(passage)) if span else None


def _sentence(passage: Passage) -> Span:
    return passage.doc[slice(*passage.sentence)]

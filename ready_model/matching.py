"""Teaches the topic head to match opinions with names, while the encoder stays as it is."""

import json
import random
from collections import Counter
from pathlib import Path
from typing import Any, cast

import numpy
import safetensors.torch
import spacy
import torch
import typer
from spacy.language import Language
from spacy.util import minibatch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from spacy_absa.cli.messages import say
from spacy_absa.data.aspects import Aspect
from spacy_absa.data.record import Record, span_text
from spacy_absa.doc.question import set_question
from spacy_absa.models.batches import pad
from spacy_absa.models.saving import Saved
from spacy_absa.models.shim import CONFIG, WEIGHTS
from spacy_absa.nn.topics import Kind, Subjects, Topics, Wordings
from spacy_absa.pipeline.detector import TASDDetector
from spacy_absa.pipeline.named_aspects import FOLDER
from spacy_absa.pipeline.wordings import aspect_names, phrases_of
from spacy_absa.ready.loader import read_component
from spacy_absa.ready.phrases import phrase_vectors

from .joint import TOPIC_HEAD, placed
from .schemes import Lesson, OpinionNumber, domain_of, made_up, published

_MOST_TEXTS_A_DOMAIN = 3000
_LESSONS_A_STEP = 4
_OPINIONS_A_LESSON = 48
_EXAMPLES_A_DOMAIN = 150


class Encoded:
    """The words of each labelled opinion's sentence, and of some of them as short examples."""

    def __init__(self, nlp: Language, records: list[Record]) -> None:
        self._nlp, self._detector = nlp, cast(TASDDetector, nlp.get_pipe("tasd_detector"))
        self._words: list[Tensor] = []
        self._count = 0
        self.subjects: dict[Any, tuple[list[int], tuple[int, ...]]] = {}
        self.examples: dict[OpinionNumber, str] = {}
        quota = Counter[str]()
        snippets = {}
        for number, record in enumerate(records):
            if quota[domain_of(record)] < _EXAMPLES_A_DOMAIN and (snippet := _snippet(record)):
                quota[domain_of(record)] += 1
                self.examples[number, 0], snippets[f"example {number}"] = snippet["text"], snippet
        for batch in minibatch(tqdm([*enumerate(records), *snippets.items()]), 256):
            self._encode(batch)
        self.words = torch.cat(self._words)
        self._words.clear()

    def _encode(self, batch: list[tuple[Any, Record]]) -> None:
        docs = [set_question(self._nlp.make_doc(it["text"]), it.get("question")) for _, it in batch]
        encodings = self._detector.model.get_ref("tok2vec").predict(docs)
        for (key, record), doc, vectors in zip(batch, docs, encodings, strict=True):
            for at, label in enumerate(record["opinions"]):
                for passage, span in placed(doc, label["target"]):
                    aspect = self._detector.aspects.index(label["aspect"]) + 1
                    polarity = self._detector.polarities.index(label["polarity"]) + 1
                    rows = [self._count + word.token for word in passage.words]
                    self.subjects[key, at] = rows, (*span, aspect, polarity)
            self._words.append(torch.tensor(vectors).half())
            self._count += len(doc)

    def topics(self, head: Topics, keys: list[Any]) -> Tensor:
        rows, columns = zip(*(self.subjects[key] for key in keys), strict=True)
        used, inverse = (padded := torch.tensor(pad(rows))).unique(return_inverse=True)
        subjects = Subjects(inverse.masked_fill(padded < 0, -1), *torch.tensor(columns).unbind(1))
        return head.encode(self.words[used].float(), subjects)


def _snippet(record: Record) -> Record | None:
    """The first opinion as a user might quote it: its target and its words."""
    label = record["opinions"][0]
    spans: Any = [span for span in (label["target"], *label["opinion_words"][:1]) if span]
    text = " ".join(span_text(span) for span in sorted(spans, key=lambda span: span["start"]))
    target: Any = label["target"] and span_text(label["target"])
    target = target and {"start": text.index(target), "end": text.index(target) + len(target)}
    return {"text": text, "opinions": [{**label, "target": target}]} if text else None


class School:
    """Draws lessons: each time with or without descriptions, examples and some aspects."""

    def __init__(self, encoded: Encoded, records: list[Record], lessons: list[Lesson]) -> None:
        self.encoded, self.records, self.draw = encoded, records, random.Random(0)
        self.lessons = [
            lesson._replace(
                members={
                    name: [it for it in members if it in encoded.subjects]
                    for name, members in lesson.members.items()
                }
            )
            for lesson in lessons
        ]
        texts = {phrase.text for lesson in lessons for phrase in phrases_of(lesson.aspects)}
        texts |= {name for record in records for pair in record["meta"]["topics"] for name in pair}
        ordered = sorted(texts | {*encoded.examples.values()})
        self.numbers = {text: number for number, text in enumerate(ordered)}
        self.vectors = torch.from_numpy(phrase_vectors(ordered))

    def lesson(self, head: Topics, lesson: Lesson, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """Some opinions' logits and right aspects, and how near they lie to their own topics."""
        described = self.draw.choice([0, 0, 0.5, 1])
        aspects = [
            it if self.draw.random() < described else Aspect(it.name) for it in lesson.aspects
        ]
        names = aspect_names(aspects)
        pools = [lesson.members.get(name, []) for name in names]
        # Rare aspects come up more often than their share, and common ones less.
        gold = self.draw.choices(range(len(names)), [len(pool) ** 0.75 for pool in pools], k=count)
        keys = [self.draw.choice(pools[number]) for number in gold]
        topics = self.encoded.topics(head, keys)
        logits = head.match(topics, head.prepare(self._wordings(head, aspects, pools, {*keys})))
        own = [self.records[number]["meta"]["topics"][at] for number, at in keys]
        pairs = self.vectors[torch.tensor([[self.numbers[name] for name in pair] for pair in own])]
        return logits, torch.tensor(gold), (topics * functional.normalize(pairs.sum(1))).sum(1)

    def _wordings(
        self, head: Topics, aspects: list[Aspect], pools: list[list[Any]], asked: set[Any]
    ) -> Wordings:
        rows = [(self.numbers[text], kind, owner) for text, kind, owner in phrases_of(aspects)]
        examples = []
        if self.draw.random() < 0.3:
            quotable = [
                (key, owner)
                for owner, pool in enumerate(pools)
                for key in pool
                if owner and key in self.encoded.examples and key not in asked
            ]
            examples = self.draw.sample(quotable, min(self.draw.choice([2, 10, 50]), len(quotable)))
        # A user quotes the words alone, or the whole sentence.
        short = self.draw.random() < 0.5
        keys = [(f"example {key[0]}", 0) if short else key for key, _ in examples]
        known = [
            (key, it[1])
            for key, it in zip(keys, examples, strict=True)
            if key in self.encoded.subjects
        ]
        rows += [
            (self.numbers[self.encoded.examples[key]], Kind.EXAMPLE, it) for key, it in examples
        ]
        numbers, kinds, owners = torch.tensor(rows).unbind(1)
        if not known:
            return Wordings(self.vectors[numbers], kinds, owners)
        return Wordings(
            torch.cat([self.vectors[numbers], self.encoded.topics(head, [it for it, _ in known])]),
            torch.cat([kinds, torch.full((len(known),), Kind.OPINION)]),
            torch.cat([owners, torch.tensor([owner for _, owner in known])]),
        )


def teach(head: Topics, school: School, lessons: list[Lesson], steps: int) -> None:
    in_domain = Counter(lesson.domain for lesson in lessons if not lesson.is_published)
    sizes = [sum(map(len, lesson.members.values())) ** 0.5 for lesson in lessons]
    weights = [
        size * (0.3 if lesson.is_published else 1 / in_domain[lesson.domain])
        for lesson, size in zip(lessons, sizes, strict=True)
    ]
    others = [it for name, it in head.named_parameters() if name != "kinds"]
    adam = torch.optim.AdamW([{"params": others}, {"params": [head.kinds]}], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(adam, [3e-4, 1e-2], steps, pct_start=0.1)
    head.train()
    for _ in tqdm(range(steps), mininterval=10):
        for lesson in school.draw.choices(lessons, weights, k=_LESSONS_A_STEP):
            logits, gold, nearness = school.lesson(head, lesson, _OPINIONS_A_LESSON)
            (functional.cross_entropy(logits, gold) - 2 * nearness.mean()).backward()
        adam.step()
        adam.zero_grad()
        schedule.step()
    head.eval()


def accuracy(head: Topics, school: School, lessons: list[Lesson]) -> float:
    school.draw.seed(0)
    with torch.no_grad():
        answers = [school.lesson(head, lesson, 200) for lesson in lessons * 3]
    return float(numpy.mean([(it.argmax(1) == gold).float().mean() for it, gold, _ in answers]))


def read_records(data: Path) -> list[Record]:
    records = [*map(json.loads, data.read_text("utf-8").splitlines())]
    random.Random(0).shuffle(records)
    taken, kept = Counter[str](), []
    for record in filter(lambda it: it["opinions"], records):
        taken[domain_of(record)] += 1
        kept += [record] * (taken[domain_of(record)] <= _MOST_TEXTS_A_DOMAIN)
    return kept


def attach(head: Topics, cfg: dict[str, Any], model: Path) -> None:
    saved = read_component(model / "tasd_detector")
    files = {
        f"{FOLDER}/{CONFIG}": json.dumps(cfg).encode(),
        f"{FOLDER}/{WEIGHTS}": safetensors.torch.save(head.state_dict()),
    }
    Saved(saved.learned, saved.files | files).to_disk(model / "tasd_detector")


def starting_head(nlp: Language, model: Path) -> tuple[Topics, dict[str, Any]]:
    detector = cast(TASDDetector, nlp.get_pipe("tasd_detector"))
    state = safetensors.torch.load_file(model / TOPIC_HEAD)
    width = len(state["direct.bias"])
    labels = {"aspects": [*detector.aspects], "polarities": [*detector.polarities]}
    cfg: dict[str, Any] = {"input_width": width, "width": width, **labels}
    head = Topics(**cfg).eval()
    head.load_state_dict(head.state_dict() | state)
    return head, cfg


def main(model: Path, data: Path, steps: int = 2000, held_out: list[str] | None = None) -> None:
    """Add the topic head to MODEL. Domains that are held out are scored, and not learned."""
    torch.manual_seed(0)
    nlp, records = spacy.load(model), read_records(data)
    head, cfg = starting_head(nlp, model)
    school = School(Encoded(nlp, records), records, [*made_up(records), *published(records)])
    teach(head, school, [it for it in school.lessons if it.domain not in (held_out or ())], steps)
    if held_out:
        unseen = [lesson for lesson in school.lessons if lesson.domain in held_out]
        say(f"Right in the domains held out: {accuracy(head, school, unseen):.1%}")
    attach(head, cfg, model)


if __name__ == "__main__":
    typer.run(main)

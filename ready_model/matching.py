"""Teaches the topic head to match opinions with names, while the encoder stays as it is."""

import json
import random
from collections import Counter
from collections.abc import Iterable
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
from spacy_absa.data.locate import locate
from spacy_absa.data.record import Label, Record, span_text
from spacy_absa.doc.question import set_question
from spacy_absa.models.batches import pad
from spacy_absa.models.saving import Saved
from spacy_absa.models.shim import CONFIG, WEIGHTS
from spacy_absa.nn.topics import Kind, Subjects, Topics, Wordings, match
from spacy_absa.pipeline.detector import TASDDetector
from spacy_absa.pipeline.named_aspects import FOLDER
from spacy_absa.pipeline.wordings import Phrase, aspect_names, phrases_of
from spacy_absa.ready.catalogue import MULTILINGUAL
from spacy_absa.ready.difference import PHRASES, untuned_layers
from spacy_absa.ready.loader import read_component
from spacy_absa.ready.phrases import PhraseEncoder
from spacy_absa.text.scripts import ANY_LANGUAGE

from .joint import TOPIC_HEAD, placed
from .schemes import Lesson, OpinionNumber, all_lessons, domain_of
from .untuned import phrases_for, untuned_state

# As users run it, whatever the config that it was trained with.
_IN_INT8 = {"components.tasd_detector.model.tok2vec.precision": "int8"}

_MOST_TEXTS_A_DOMAIN = 3000
_LESSONS_A_STEP = 4
_OPINIONS_A_LESSON = 48
_QUOTABLE_EVERY = 8
# The made-up schemes leave more to "other" than users' own do.
_OTHER = 0.4


class Encoded:
    """The words of each labelled opinion's sentence."""

    def __init__(self, nlp: Language, records: list[Record]) -> None:
        detector = cast(TASDDetector, nlp.get_pipe("tasd_detector"))
        self.subjects: dict[OpinionNumber, tuple[list[int], tuple[int, ...]]] = {}
        words, count = [], 0
        for batch in minibatch(enumerate(tqdm(records, mininterval=10)), 256):
            docs = [set_question(nlp.make_doc(it["text"]), it.get("question")) for _, it in batch]
            encodings = detector.model.get_ref("tok2vec").predict(docs)
            for (number, record), doc in zip(batch, docs, strict=True):
                for at, label in enumerate(record["opinions"]):
                    for passage, span in placed(doc, locate(doc.text, label)[0]["target"]):
                        aspect = detector.aspects.index(label["aspect"]) + 1
                        polarity = detector.polarities.index(label["polarity"]) + 1
                        rows = [count + token for token in passage.words.tokens]
                        self.subjects[number, at] = rows, (*span, aspect, polarity)
                count += len(doc)
            words.append(torch.tensor(numpy.concatenate(encodings)).half())
        self.words = torch.cat(words)

    def topics(self, head: Topics, keys: list[OpinionNumber]) -> Tensor:
        rows, columns = zip(*(self.subjects[key] for key in keys), strict=True)
        used, inverse = (padded := torch.tensor(pad(rows))).unique(return_inverse=True)
        subjects = Subjects(inverse.masked_fill(padded < 0, -1), *torch.tensor(columns).unbind(1))
        return head.encode(self.words[used].float(), subjects)


class School:
    """Draws lessons: each time with or without descriptions and examples."""

    def __init__(
        self, encoded: Encoded, records: list[Record], lessons: list[Lesson], embed: PhraseEncoder
    ) -> None:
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
        texts |= {_target(label) for record in records for label in record["opinions"]}
        ordered = sorted(texts | {_quote(it["opinions"][0]) for it in records[::_QUOTABLE_EVERY]})
        self.numbers = {text: number for number, text in enumerate(ordered)}
        self.vectors = torch.from_numpy(embed(ordered))
        self.vectors[self.numbers[""]] = 0

    def lesson(self, head: Topics, lesson: Lesson, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """Some opinions' logits and right aspects, and how near they lie to their own topics."""
        described = self.draw.choice([0, 0, 0.5, 1])
        aspects = [
            it if self.draw.random() < described else Aspect(it.name) for it in lesson.aspects
        ]
        names = aspect_names(aspects)
        pools = [lesson.members.get(name, []) for name in names]
        # Rare aspects come up more often than their share, and common ones less.
        shares = [len(pool) ** 0.85 for pool in pools]
        gold = self.draw.choices(range(len(names)), [shares[0] * _OTHER, *shares[1:]], k=count)
        keys = [self.draw.choice(pools[number]) for number in gold]
        topics = self.encoded.topics(head, keys)
        targets = self._vectors([_target(self.records[it]["opinions"][at]) for it, at in keys])
        phrases = [*phrases_of(aspects), *self._examples(pools, {*keys})]
        texts, kinds, owners = zip(*phrases, strict=True)
        lines = head.prepare(Wordings(self._vectors(texts), *map(torch.tensor, (kinds, owners))))
        own = [self.records[number]["meta"]["topics"][at] for number, at in keys]
        both = functional.normalize(
            sum(map(self._vectors, zip(*own, strict=True)), torch.zeros(()))
        )
        logits = match(torch.cat([topics, targets], dim=1), lines)
        return logits, torch.tensor(gold), (topics * both).sum(1)

    def _vectors(self, texts: Iterable[str]) -> Tensor:
        return self.vectors[[self.numbers[text] for text in texts]]

    def _examples(
        self, pools: list[list[OpinionNumber]], asked: set[OpinionNumber]
    ) -> list[Phrase]:
        if not (count := self.draw.choice([0, 0, 0, 0, 0, 0, 3, 30])):
            return []
        quotable = [
            Phrase(_quote(self.records[number]["opinions"][at]), Kind.EXAMPLE, owner)
            for owner, pool in enumerate(pools)
            for number, at in pool
            if owner and not at and not number % _QUOTABLE_EVERY and (number, at) not in asked
        ]
        return self.draw.sample(quotable, min(count, len(quotable)))


def _target(label: Label) -> str:
    return span_text(label["target"] or "").lower()


def _quote(label: Label) -> str:
    """The opinion as a user might give it for an example."""
    return " ".join([*map(span_text, label.get("opinion_words", [])[:1]), _target(label)]).strip()


def teach(head: Topics, school: School, lessons: list[Lesson], steps: int) -> None:
    in_domain = Counter(lesson.domain for lesson in lessons if not lesson.is_published)
    sizes = [sum(map(len, lesson.members.values())) ** 0.5 for lesson in lessons]
    weights = [
        size * (0.6 if lesson.is_published else 1 / in_domain[lesson.domain])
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
    # Where reading has joined two opinions, the topics no longer line up with them.
    aligned = (it for it in records if len(it["meta"].get("topics", ())) == len(it["opinions"]) > 0)
    for record in aligned:
        taken[domain_of(record)] += 1
        kept += [record] * (taken[domain_of(record)] <= _MOST_TEXTS_A_DOMAIN)
    return kept


def attach(head: Topics, cfg: dict[str, Any], model: Path, lang: str | None) -> None:
    saved = read_component(model / "tasd_detector")
    files = {
        f"{FOLDER}/{CONFIG}": json.dumps(cfg).encode(),
        f"{FOLDER}/{WEIGHTS}": safetensors.torch.save(head.state_dict()),
    }
    if lang == ANY_LANGUAGE:
        files[f"{FOLDER}/{PHRASES}"] = untuned_layers(untuned_state(MULTILINGUAL))
    Saved(saved.learned, saved.files | files).to_disk(model / "tasd_detector")


def starting_head(nlp: Language, model: Path) -> tuple[Topics, dict[str, Any]]:
    detector = cast(TASDDetector, nlp.get_pipe("tasd_detector"))
    state = safetensors.torch.load_file(model / TOPIC_HEAD)
    width, input_width = len(state["direct.bias"]), state["aspect.weight"].shape[1]
    labels = {"aspects": [*detector.aspects], "polarities": [*detector.polarities]}
    cfg: dict[str, Any] = {"input_width": input_width, "width": width, **labels}
    head = Topics(**cfg).eval()
    head.load_state_dict(head.state_dict() | state)
    return head, cfg


def main(model: Path, data: Path, steps: int = 2000, held_out: list[str] | None = None) -> None:
    """Add the topic head to MODEL. Domains that are held out are scored, and not learned."""
    torch.manual_seed(0)
    nlp = spacy.load(model, config=_IN_INT8)
    records = read_records(data)
    head, cfg = starting_head(nlp, model)
    school = School(Encoded(nlp, records), records, all_lessons(records), phrases_for(nlp))
    teach(head, school, [it for it in school.lessons if it.domain not in (held_out or ())], steps)
    if held_out:
        unseen = [lesson for lesson in school.lessons if lesson.domain in held_out]
        say(f"Right in the domains held out: {accuracy(head, school, unseen):.1%}")
    attach(head, cfg, model, nlp.lang)


if __name__ == "__main__":
    typer.run(main)

"""Sets of aspects to learn matching from, and which opinion belongs to which aspect of each."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from benchmarks.datasets import ROOT, load_parts
from spacy_absa.data.aspects import OTHER, Aspect
from spacy_absa.data.record import Label, Record, span_text

from .sources import DOWNLOADS, ROAST, nhs_answers, wording

_MOST_ASPECTS = 40
_WHOLE = "overall"
_REWORDED = 0.5
_FILLERS = ("{} general", "{} in general", "general {}", "{} overall", "overall {}", "{} feedback")
_NHS_FIRST_TOPIC = 11
_NHS_NO_TOPIC = ("Not assigned", "Labelling not possible", "Safeguarding concerns?")

# A record's number, and that of one of its opinions.
OpinionNumber = tuple[int, int]


class Lesson(NamedTuple):
    """`members` has each aspect's opinions by its name, and those of none under OTHER."""

    domain: str
    aspects: list[Aspect]
    members: dict[str, list[OpinionNumber]]
    is_published: bool = False


def domain_of(record: Record) -> str:
    return str(record.get("meta", {}).get("domain") or record["id"].split(":")[0])


def all_lessons(records: list[Record]) -> list[Lesson]:
    ours, draw = [*_made_up(records), *_of_broad_topics(records)], random.Random(0)
    reworded = [_reworded(lesson, records, draw) for lesson in ours if draw.random() < _REWORDED]
    translated = [each for lesson in ours for each in _translated(lesson)]
    lessons = [*ours, *reworded, *translated, *_published(records)]
    return [it for it in lessons if any(it.members.get(aspect.name) for aspect in it.aspects)]


def _translated(lesson: Lesson) -> Iterator[Lesson]:
    """A lesson in another language, with its names in that language: once for each wording."""
    lang, _, _ = lesson.domain.rpartition(":")
    wordings = _native_names().get(lang, {})
    for way in range(2 if wordings else 0):
        names = {name: wordings.get(name, [name] * 2)[way] for name in lesson.members}
        names[OTHER] = OTHER
        members: dict[str, list[OpinionNumber]] = defaultdict(list)
        for name, opinions in lesson.members.items():
            members[names[name]] += opinions
        aspects = dict.fromkeys(Aspect(names[aspect.name]) for aspect in lesson.aspects)
        yield Lesson(lesson.domain, [*aspects], members)


@cache
def _native_names() -> dict[str, dict[str, list[str]]]:
    return dict(json.loads((ROOT / "corpus/languages/names.json").read_text("utf-8")))


def _reworded(lesson: Lesson, records: list[Record], draw: random.Random) -> Lesson:
    """With a filler in most names, and the catch-all called after the thing under review.

    Otherwise the head learns that any name with "general" in it is the catch-all.
    """
    filler, names = draw.choice(_FILLERS), {OTHER: OTHER}
    for aspect in lesson.aspects:
        labels = [records[it]["opinions"][at] for it, at in lesson.members[aspect.name]]
        whole = [label for label in labels if label["aspect"] == _WHOLE]
        things = Counter(span_text(it["target"]).lower() for it in whole if it["target"])
        if things and 2 * len(whole) > len(labels):
            name = filler.format(draw.choice(things.most_common(3))[0])
        else:
            name = filler.format(aspect.name) if draw.random() < 0.6 else aspect.name
        names[aspect.name] = aspect.name if name in {*names.values(), *lesson.members} else name
    return Lesson(
        lesson.domain,
        [aspect._replace(name=names[aspect.name]) for aspect in lesson.aspects],
        {names[name]: members for name, members in lesson.members.items() if name in names},
    )


def _of_broad_topics(records: list[Record]) -> Iterator[Lesson]:
    """A model-written file names its topics alike throughout, so they are a scheme themselves."""
    members: dict[str, dict[str, list[OpinionNumber]]] = defaultdict(lambda: defaultdict(list))
    for number, record in enumerate(records):
        for at, (broad, _) in enumerate(record["meta"]["topics"] * ("domain" in record["meta"])):
            members[domain_of(record)][broad].append((number, at))
    for domain, by_name in members.items():
        if len(by_name) > _MOST_ASPECTS:
            continue
        aspects = []
        for name in by_name.keys() - {OTHER}:
            narrow = Counter(
                records[number]["meta"]["topics"][at][1] for number, at in by_name[name]
            )
            aspects.append(Aspect(name, ", ".join(word for word, _ in narrow.most_common(3))))
        yield Lesson(domain, sorted(aspects), by_name)
        if _WHOLE in by_name:
            parts = sorted(aspect for aspect in aspects if aspect.name != _WHOLE)
            yield Lesson(domain, parts, by_name | {OTHER: by_name[_WHOLE]})


def _made_up(records: list[Record]) -> Iterator[Lesson]:
    """A model wrote each scheme, and sorted the commonest topics of a domain into it."""
    by_topic = defaultdict(list)
    for number, record in enumerate(records):
        for at, topic in enumerate(record["meta"]["topics"]):
            by_topic[domain_of(record), ">".join(topic)].append((number, at))
    for path in sorted(ROOT.glob("corpus/schemes/*.json")):
        stored = json.loads(path.read_text("utf-8"))
        opinions = [by_topic[path.stem, topic] for topic in stored["topics"]]
        for scheme in stored["schemes"]:
            members = {
                name: [it for at in topics for it in opinions[at]] for name, _, topics in scheme
            }
            aspects = [
                Aspect(name, description) for name, description, _ in scheme if name != OTHER
            ]
            yield Lesson(path.stem, aspects, members)


def _published(records: list[Record]) -> Iterator[Lesson]:
    """Our opinions under the categories that the sets' own labellers gave, where that is clear."""
    reviews = {source: load_parts(source, DOWNLOADS)["train"] for source in ROAST}
    answers = nhs_answers()
    topics = [name for name in [*answers[0]][_NHS_FIRST_TOPIC:] if name not in _NHS_NO_TOPIC]
    members: dict[str, dict[str, list[OpinionNumber]]] = defaultdict(lambda: defaultdict(list))
    for number, record in enumerate(records):
        source, _, place = record["id"].partition(":")
        for at, label in enumerate(record["opinions"] if source in (*ROAST, "nhs") else []):
            review = int(place.split(":")[0])
            if source == "nhs":
                names = {name for name in topics if answers[review][name].startswith("1")}
            else:
                theirs = reviews[source][review].record["opinions"]
                names = {it["aspect"] or "" for it in theirs if _agree(label, it)}
            if len(names) == 1:
                members[source][names.pop()].append((number, at))
    for source, by_name in members.items():
        yield Lesson(source, [*map(Aspect, by_name)], by_name, is_published=True)


def _agree(ours: Label, theirs: Label) -> bool:
    def words(label: Label) -> str:
        return " ".join(wording(span_text(span)) for span in label.get("opinion_words", []))

    one, other = (wording(span_text(label.get("target") or "")) for label in (ours, theirs))
    same_words = words(theirs) and words(ours) and words(theirs) in words(ours)
    return bool(same_words) and one == other and ours["polarity"] == theirs["polarity"]

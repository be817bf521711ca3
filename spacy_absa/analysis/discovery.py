"""From texts to the aspects that they speak of, in the form that `analyze` takes."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, cast

import numpy as np
from spacy.language import Language

from ..data.aspects import Aspect
from ..data.record import Row
from ..doc.opinion import Opinion, get_opinions
from ..doc.question import set_question
from ..errors import UsageError
from ..insights.theme_tree import FEWEST_OPINIONS, FEWEST_THEMES
from ..insights.theme_words import Voice, describe_themes, typical_quote
from ..insights.themes import OVERALL, Gist, find_themes
from ..pipeline.detector import TASDDetector
from ..pipeline.loading import text_problem
from ..pipeline.naming import Statement, statement
from ..ready.phrases import phrase_vectors
from ..text.scripts import ANY_LANGUAGE
from .batches import batches
from .language import unreadable_language


class Heard(NamedTuple):
    """A voice, a topic and a statement for each opinion. `problems` says why a row was left out.

    Opinions that differ in nothing but their aspect have the same number of a statement.
    """

    voices: list[Voice]
    topics: list[np.ndarray]
    statements: list[int]
    problems: list[str]


class Proposal(NamedTuple):
    """`polarities` counts the opinions that `analyze` gives this aspect."""

    aspect: Aspect
    polarities: Counter[str | None]
    quote: str


class Discovery(NamedTuple):
    """The largest proposal comes first, and verdicts on the whole last."""

    proposals: list[Proposal]
    opinion_count: int


def hear(nlp: Language, rows: Iterable[Row]) -> Heard:
    heard = Heard([], [], [], [])
    for batch in batches(rows):
        asked = []
        for row in batch:
            text = row.record["text"]
            problem = row.problem or text_problem(nlp, text)
            if problem := problem or unreadable_language(text, nlp.lang or ANY_LANGUAGE):
                heard.problems.append(f"{row.place}: {problem}")
            else:
                asked.append(set_question(nlp.make_doc(text), row.record.get("question")))
        docs = list(nlp.pipe(asked, batch_size=len(batch)))
        for doc, topics in zip(docs, _detector(nlp).topic_vectors(docs), strict=True):
            numbers: dict[Statement, int] = {}
            for opinion in get_opinions(doc):
                heard.statements.append(numbers.setdefault(statement(opinion), len(heard.voices)))
                heard.voices.append(_voice(opinion))
            heard.topics.extend(topics)
    return heard


def propose_aspects(nlp: Language, heard: Heard, seed: int = 0) -> Discovery:
    voices, topics = heard.voices, np.array(heard.topics)
    aspects = _aspects(voices, topics, seed)
    if not aspects:
        raise UsageError(
            f"The texts hold too few opinions to propose aspects: {len(voices):,}. "
            "Give more reviews, or name their column with --text-column."
        )
    given = _given_aspects(nlp, heard, topics, aspects)
    # A theme that the model would hardly ever give is of no use to `analyze`.
    used = [it for it in aspects if np.sum(given == it.name) >= FEWEST_OPINIONS]
    if FEWEST_THEMES <= len(used) < len(aspects):
        aspects, given = used, _given_aspects(nlp, heard, topics, used)
    pairs = {(it.sentence, name) for it, name in zip(voices, given, strict=True) if name}
    subjects = Counter(sentence for sentence, _ in pairs)
    mixed = {sentence for sentence, count in subjects.items() if count > 1}
    proposals = []
    for aspect in aspects:
        if len(rows := np.flatnonzero(given == aspect.name)):
            its = [voices[row] for row in rows]
            polarities = Counter(voice.polarity for voice in its)
            quote = typical_quote(its, topics[rows], mixed)
            proposals.append(Proposal(aspect, polarities, quote))
    proposals.sort(key=lambda it: (it.aspect.name == OVERALL, -it.polarities.total()))
    return Discovery(proposals, int(np.sum(given != "")))


def _given_aspects(
    nlp: Language, heard: Heard, topics: np.ndarray, aspects: list[Aspect]
) -> np.ndarray:
    """Each opinion's aspect in `analyze`, or "" where it becomes one with an earlier opinion."""
    targets = [voice.gist.target for voice in heard.voices]
    names = _detector(nlp).match_topics(topics, targets, aspects)
    firsts: dict[tuple[int, str], int] = {}
    return np.array(
        [
            name if firsts.setdefault((number, name), row) == row else ""
            for row, (number, name) in enumerate(zip(heard.statements, names, strict=True))
        ]
    )


def _aspects(voices: list[Voice], topics: np.ndarray, seed: int) -> list[Aspect]:
    # A review that is posted many times makes no theme: n copies count as the root of n.
    copies, rows = Counter[Voice](), []
    for row, voice in enumerate(voices):
        copies[voice] += 1
        rows += [row] * (math.isqrt(copies[voice]) ** 2 == copies[voice])
    voices = [voices[row] for row in rows]
    sentences = list(dict.fromkeys(voice.sentence for voice in voices))
    themes = find_themes([it.gist for it in voices], phrase_vectors, topics[rows], seed, sentences)
    descriptions = describe_themes(voices, themes, phrase_vectors) if themes.names else []
    return [*map(Aspect, themes.names, descriptions)]


def _detector(nlp: Language) -> TASDDetector:
    return cast(TASDDetector, nlp.get_pipe("tasd_detector"))


def _voice(opinion: Opinion) -> Voice:
    target = opinion.target.text if opinion.target else None
    gist = Gist(target, tuple(span.text for span in opinion.opinion_words), opinion.aspect)
    return Voice(gist, opinion.polarity, opinion.sent.text if opinion.sent else "")

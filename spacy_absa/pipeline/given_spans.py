"""Opinions about spans that the user gives, such as entities or terms."""

from collections import defaultdict
from dataclasses import replace

from spacy.tokens import Doc, Span

from ..doc.opinion import Opinion
from ..text.passages import Passage, touching

# A passage's number, and a start and an end among its words.
Place = tuple[int, int, int]


def places(passages: list[Passage], spans: dict[Doc, list[Span]]) -> dict[Place, list[Span]]:
    numbers = defaultdict(list)
    for number, passage in enumerate(passages):
        numbers[passage.doc].append(number)
    placed = defaultdict(list)
    for doc, of_doc in spans.items():
        its_passages = [passages[number] for number in numbers[doc]]
        for span in of_doc:
            for index in touching(its_passages, span.start_char, span.end_char)[:1]:
                if words := its_passages[index].positions(span.start_char, span.end_char):
                    placed[numbers[doc][index], *words].append(span)
    return placed


def move_to(spans: list[Span], found: list[Opinion], judged: list[Opinion]) -> list[Opinion]:
    """A span takes the opinions of the targets that it overlaps or, without any, its own."""
    by_token, own = defaultdict(list), defaultdict(list)
    for opinion in found:
        for token in opinion.target or ():
            by_token[token.i].append(opinion)
    for opinion in judged:
        assert opinion.target is not None
        own[opinion.target.start, opinion.target.end].append(opinion)
    moved = []
    for span in spans:
        overlapping = [opinion for token in span for opinion in by_token[token.i]]
        opinions = sorted(overlapping or own[span.start, span.end], key=lambda it: it.score or 0)
        best = {(opinion.aspect, opinion.polarity): opinion for opinion in opinions}
        moved += [replace(opinion, target=span) for opinion in best.values()]
    return moved

"""The user's aspects as the phrases that opinions are held against."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..data.aspects import OTHER, Aspect
from ..models.detection import label_words
from ..nn.topics import Kind


class Phrase(NamedTuple):
    text: str
    kind: int
    owner: int


def aspect_names(aspects: list[Aspect]) -> list[str]:
    """By the numbers that own phrases: "other" is first."""
    return [OTHER, *(aspect.name for aspect in aspects if aspect.name != OTHER)]


def phrases_of(aspects: list[Aspect]) -> Iterator[Phrase]:
    names = aspect_names(aspects)
    for name, description, examples in aspects:
        owner, words = names.index(name), _words(name)
        if name != OTHER:
            yield Phrase(words, Kind.NAME, owner)
        if description:
            yield Phrase(f"{words}: {description}", Kind.DESCRIBED, owner)
        parts = (part.strip() for part in re.split(r"[,;:]", description))
        yield from (Phrase(part, Kind.PART, owner) for part in parts if part)
        yield from (Phrase(example, Kind.EXAMPLE, owner) for example in examples)


def _words(name: str) -> str:
    """`soundQuality`, `Sound_Quality` and `SOUND#QUALITY` are all "sound quality"."""
    return label_words(re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", name)) or name

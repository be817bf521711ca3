"""Spans marked in a text, as safe HTML."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup, escape


class Mark(NamedTuple):
    """Characters `start` to `end`. `kind` is a CSS class, and `title` a tooltip."""

    start: int
    end: int
    kind: str
    title: str = ""


def mark_spans(text: str, marks: Iterable[Mark]) -> Markup:
    """The escaped text, with `<mark>` elements that never nest.

    Where spans overlap, the shared stretch has the classes and titles of all of them. Whatever
    lies outside the text is dropped.
    """
    opening: defaultdict[int, list[Mark]] = defaultdict(list)
    cuts = {0, len(text)}
    for mark in marks:
        start, end = max(mark.start, 0), min(mark.end, len(text))
        if start < end:
            opening[start].append(mark)
            cuts |= {start, end}
    pieces = []
    active: list[Mark] = []
    for start, end in pairwise(sorted(cuts)):
        active = [mark for mark in active if mark.end > start] + opening[start]
        pieces.append(_element(text[start:end], active) if active else escape(text[start:end]))
    return Markup("".join(pieces))


def _element(text: str, marks: list[Mark]) -> str:
    kinds = " ".join(dict.fromkeys(mark.kind for mark in marks))
    titles = "; ".join(dict.fromkeys(mark.title for mark in marks if mark.title))
    tooltip = f' title="{escape(titles)}"' if titles else ""
    return f'<mark class="{escape(kinds)}"{tooltip}>{escape(text)}</mark>'

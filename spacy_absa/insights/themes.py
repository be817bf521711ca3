"""Opinions grouped by what they are about."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

Embed = Callable[[Sequence[str]], np.ndarray]

# The theme of verdicts on the whole, which name nothing to act on. Also the ready model's aspect.
OVERALL = "overall"

_MOST_THEMES = 19


class Gist(NamedTuple):
    """Of one opinion. `aspect` is the ready model's own, if it is known."""

    target: str | None
    words: tuple[str, ...]
    aspect: str | None


class Themes(NamedTuple):
    """`numbers` has each opinion's position in `names`, or None where it fits no theme.

    The names differ, and none is "other". The largest comes first, and `OVERALL`, if any, last.
    """

    numbers: list[int | None]
    names: list[str]


def find_themes(gists: Sequence[Gist], embed: Embed) -> Themes:
    """The same opinions always give the same themes. `embed` is `phrase_vectors`."""
    subjects = [OVERALL if it.aspect == OVERALL else it.target or it.aspect for it in gists]
    counts = Counter(it for it in subjects if it and it not in (OVERALL, "other"))
    common = [subject for subject, _ in counts.most_common(1000)]
    named = {OVERALL: OVERALL}
    if common:
        clusters = KMeans(min(_MOST_THEMES, len(common)), random_state=0).fit_predict(
            normalize(embed(common)), sample_weight=[counts[it] for it in common]
        )
        heads: dict[int, str] = {}
        named |= {it: heads.setdefault(at, it) for it, at in zip(common, clusters, strict=True)}
    sizes = Counter(named[it] for it in subjects if it in named)
    names = sorted(sizes, key=lambda name: (name == OVERALL, -sizes[name]))
    return Themes([names.index(named[it]) if it in named else None for it in subjects], names)

"""Opinions grouped by what they are about."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from ..ready.topics import Embed, Gist, Guesser, particular
from .theme_names import OVERALL, name_themes, names_of_the_whole, plain_phrase
from .theme_tree import join_clusters

__all__ = ["OVERALL", "Embed", "Gist", "Themes", "find_themes"]

_SAMPLE, _ROWS_A_PASS = 6000, 8192
_CLUSTERS = 120
# The target's own meaning tells apart the things that the corpus never spoke of.
_TARGET_WEIGHT = 0.35
_LEAST_CERTAINTY, _LEAST_LIKENESS = 0.38, 0.62
_NONE, _VERDICT = -1, -2

Vectors = Callable[[np.ndarray], np.ndarray]


class Themes(NamedTuple):
    """`numbers` has each opinion's position in `names`, or None where it fits no theme.

    The names differ, and none is "other". The largest comes first, and `OVERALL`, if any, last.
    """

    numbers: list[int | None]
    names: list[str]


def find_themes(
    gists: Sequence[Gist], embed: Embed, topics: np.ndarray | None = None, seed: int = 0
) -> Themes:
    """`embed` is `phrase_vectors`. `topics` are the detector's, which has read the sentences."""
    if not gists:
        return Themes([], [])
    whole = names_of_the_whole(gists)
    # "Alexa is slow" says what "it is slow" says.
    gists = [it._replace(target=None) if plain_phrase(it.target) in whole else it for it in gists]
    vectors = _meanings(Guesser(gists, embed), topics)
    verdicts = np.array([gist.aspect == OVERALL for gist in gists])
    sample = np.random.default_rng(seed).permutation(len(gists))[:_SAMPLE]
    centres, groups = _cluster(vectors(sample), verdicts[sample], seed)
    passes = np.array_split(np.arange(len(gists)), len(gists) // _ROWS_A_PASS + 1)
    found = np.concatenate([_place(vectors(rows), centres, groups) for rows in passes])
    found[verdicts & (found == _NONE)] = _VERDICT

    members = {group: sample[found[sample] == group] for group in set(found[sample]) if group >= 0}
    names = name_themes(
        [[gists[row] for row in rows] for rows in members.values()],
        [vectors(rows).mean(0) for rows in members.values()],
        whole,
        embed,
    )
    return _in_order(
        [*map((dict(zip(members, names, strict=True)) | {_VERDICT: OVERALL}).get, found)]
    )


def _meanings(guesser: Guesser, topics: np.ndarray | None) -> Vectors:
    def vectors(rows: np.ndarray) -> np.ndarray:
        guessed = guesser.topics(rows)
        if topics is not None:
            guessed = (guessed + topics[rows]) / 2
        return particular(guessed + _TARGET_WEIGHT * guesser.targets(rows))

    return vectors


def _cluster(vectors: np.ndarray, verdicts: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The centres of many small clusters, and the group that each belongs to."""
    sure = verdicts | _certain(vectors)
    units, verdicts = normalize(vectors)[sure], verdicts[sure]
    if not len(units):
        return vectors[:1], np.array([_NONE])
    count = min(_CLUSTERS, len(np.unique(units.round(3), axis=0)))
    means = KMeans(count, random_state=seed).fit(units)
    sizes = np.bincount(means.labels_, minlength=count)
    specific = 2 * np.bincount(means.labels_, verdicts, count) < sizes
    groups = np.full(count, _VERDICT)
    groups[specific] = join_clusters(means.cluster_centers_[specific], sizes[specific])
    return normalize(means.cluster_centers_), groups


def _certain(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.norm(vectors, axis=1) >= _LEAST_CERTAINTY)


def _place(vectors: np.ndarray, centres: np.ndarray, groups: np.ndarray) -> np.ndarray:
    likeness = normalize(vectors) @ centres.T
    fits = _certain(vectors) & (likeness.max(1) >= _LEAST_LIKENESS)
    return np.where(fits, groups[likeness.argmax(1)], _NONE)


def _in_order(named: list[str | None]) -> Themes:
    sizes = Counter(filter(None, named))
    names = sorted(sizes, key=lambda name: (name == OVERALL, -sizes[name], name))
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return Themes([*map(numbers.get, named)], names)

"""Opinions grouped by what they are about."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from ..ready.topics import Embed, Gist, Guesser, particular
from .theme_names import OVERALL, name_themes, names_of_the_whole, plain_phrase
from .theme_tree import NO_THEME, join_clusters

__all__ = ["OVERALL", "Embed", "Gist", "Meanings", "Themes", "find_themes"]

_SAMPLE, _ROWS_A_PASS = 6000, 8192
_CLUSTERS = 120
# The target's own meaning tells apart the things that the corpus never spoke of.
_TARGET_WEIGHT = 0.4
_LEAST_CERTAINTY, _LEAST_LIKENESS = 0.4, 0.62
_CONTEXT_WEIGHT = 0.7
_VERDICT = NO_THEME - 1

# From how certain each opinion's guess is, to the `topic_vectors` of some, by their position.
Reread = Callable[[np.ndarray], Mapping[int, np.ndarray]]


class Themes(NamedTuple):
    """`numbers` has each opinion's position in `names`, or None where it fits no theme.

    The names differ, and none is "other". The largest comes first, and `OVERALL`, if any, last.
    """

    numbers: list[int | None]
    names: list[str]


class Meanings:
    """A vector for each opinion, made when asked for. The vaguer it is, the shorter."""

    def __init__(self, gists: Sequence[Gist], embed: Embed, topics: np.ndarray | None = None):
        self._guesser, self._topics = Guesser(gists, embed), topics
        self.reread: Mapping[int, np.ndarray] = {}

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        topics = self._guesser.topics(rows)
        if self._topics is not None:
            # The detector's are unit vectors, however vague.
            topics = (topics + self._topics[rows] * np.linalg.norm(topics, axis=1)[:, None]) / 2
        for at, row in enumerate(rows.tolist()):
            if row in self.reread:
                topics[at] += _CONTEXT_WEIGHT * (self.reread[row] - topics[at])
        return particular(topics + _TARGET_WEIGHT * self._guesser.targets(rows))


def find_themes(
    gists: Sequence[Gist],
    embed: Embed,
    topics: np.ndarray | None = None,
    seed: int = 0,
    sentences: Sequence[str] = (),
    broad: bool = False,
    reread: Reread | None = None,
) -> Themes:
    """`embed` is `phrase_vectors`, and `topics` are the detector's `topic_vectors`.

    Any `sentences` of the reviews help to tell the product's own names. `broad` themes are never
    split to make more of them: in a ranking, a complaint that is split loses its place.
    `reread` is for those who can afford `topics` for only some of the opinions.
    """
    if not gists:
        return Themes([], [])
    whole = names_of_the_whole(gists, sentences)
    # "Alexa is slow" says what "it is slow" says.
    gists = [it._replace(target=None) if plain_phrase(it.target) in whole else it for it in gists]
    meanings = Meanings(gists, embed, topics)
    if reread:
        passes = np.array_split(np.arange(len(gists)), len(gists) // _ROWS_A_PASS + 1)
        meanings.reread = reread(np.hstack([np.linalg.norm(meanings[it], axis=1) for it in passes]))
    verdicts = np.array([gist.aspect == OVERALL for gist in gists])
    worded = np.array([bool(gist.target or gist.words) for gist in gists])
    sample = np.random.default_rng(seed).permutation(np.flatnonzero(worded))[:_SAMPLE]

    groups = np.full(len(gists), NO_THEME)
    if len(sample):
        centres, of_centres = _cluster(meanings[sample], verdicts[sample], seed, broad)
        for rows in np.array_split(np.flatnonzero(worded), worded.sum() // _ROWS_A_PASS + 1):
            groups[rows] = _place(meanings[rows], centres, of_centres)
    groups[verdicts & (groups == NO_THEME)] = _VERDICT

    found = [group for group in np.unique(groups[sample]) if group > NO_THEME]
    members = [sample[groups[sample] == group] for group in found]
    names = name_themes(
        [[gists[row] for row in rows] for rows in members],
        [meanings[rows].mean(0) for rows in members],
        whole,
        embed,
    )
    named = {_VERDICT: OVERALL} | dict(zip(found, names, strict=True))
    return _in_order([named.get(group) for group in groups])


def _cluster(
    vectors: np.ndarray, verdicts: np.ndarray, seed: int, broad: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The centres of many small clusters, and the group that each belongs to."""
    kept = verdicts | _certain(vectors)
    if not kept.any():
        return vectors[:1], np.array([NO_THEME])
    units = normalize(vectors[kept])
    count = min(_CLUSTERS, len(np.unique(units.round(2), axis=0)))
    means = KMeans(count, random_state=seed).fit(units)
    sizes = np.bincount(means.labels_, minlength=count)
    specific = 2 * np.bincount(means.labels_, verdicts[kept], count) < sizes
    groups = np.full(count, _VERDICT)
    groups[specific] = join_clusters(means.cluster_centers_[specific], sizes[specific], broad)
    return normalize(means.cluster_centers_), groups


def _certain(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.norm(vectors, axis=1) >= _LEAST_CERTAINTY)


def _place(vectors: np.ndarray, centres: np.ndarray, groups: np.ndarray) -> np.ndarray:
    likeness = normalize(vectors) @ centres.T
    fits = _certain(vectors) & (likeness.max(1) >= _LEAST_LIKENESS)
    return np.where(fits, groups[likeness.argmax(1)], NO_THEME)


def _in_order(named: list[str | None]) -> Themes:
    sizes = Counter(filter(None, named))
    names = sorted(sizes, key=lambda name: (name == OVERALL, -sizes[name], name))
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return Themes([*map(numbers.get, named)], names)

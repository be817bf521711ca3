"""A short name for each theme: one of its own targets, or a common topic of the corpus."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import simplemma
from scipy.optimize import linear_sum_assignment
from sklearn.preprocessing import normalize

from ..data.aspects import OTHER
from ..ready.topics import Embed, Gist, common_topics, particular, words_of

# The theme of verdicts on the whole, which name nothing to act on. Also the ready model's aspect.
OVERALL = "overall"

_FEWEST_SIGNS, _LEAST_VERDICT_SHARE, _ENOUGH_USES = 2, 0.25, 5
_LEAST_NAME_SHARE, _LONGEST_NAME = 0.15, 3
# A topic of this many of the corpus's sources suits any trade.
_GENERAL_SOURCES = 8
# What counts for and against a name, beside its cosine with the theme.
_OFTEN_SAID, _COMMON_IN_THE_CORPUS, _NEAR_ANOTHER_THEME, _FOREIGN = 0.25, 0.02, 0.3, 0.6


@lru_cache(1 << 16)
def plain_phrase(phrase: str | None) -> str:
    """The same for "Prices" and "price"."""
    return " ".join(map(_singular, words_of(phrase or "")))


def names_of_the_whole(gists: Iterable[Gist], sentences: Sequence[str] = ()) -> set[str]:
    """The targets on which verdicts are often passed: "product", "place", "Alexa".

    Also those that are pointed at: people write "this kettle", but "the lid".
    """
    uses, verdicts = Counter[str](), Counter[str]()
    for gist in gists:
        name = plain_phrase(gist.target)
        for key in {name, _head(name)}:
            uses[key] += 1
            verdicts[key] += gist.aspect == OVERALL
    pointed, named = (
        Counter(plain_phrase(word) for it in sentences for word in re.findall(pattern, it, re.I))
        for pattern in (r"\b(?:this|these) (\w+)", r"\bthe (\w+)")
    )
    # They also write "at this price".
    general = {topic.name for topic in common_topics()[0] if topic.sources >= _GENERAL_SOURCES}

    def is_whole(name: str) -> bool:
        # A rare "travel kettle" goes the way of "kettle".
        key = name if uses[name] >= _ENOUGH_USES else _head(name)
        judged = verdicts[key] >= max(_FEWEST_SIGNS, _LEAST_VERDICT_SHARE * uses[key])
        return judged or (pointed[key] >= max(_FEWEST_SIGNS, named[key] / 2) and key not in general)

    return set(filter(is_whole, filter(None, uses)))


def name_themes(
    themes: Sequence[Sequence[Gist]], centres: Sequence[np.ndarray], whole: set[str], embed: Embed
) -> list[str]:
    """A good name is near its theme and far from the rest. No two are the same."""
    if not themes:
        return []
    topics, vectors = common_topics()
    candidates = {topic.name: vector for topic, vector in zip(topics, vectors, strict=True)}
    if own := [name for theme in themes for name in _main_targets(theme)]:
        candidates |= zip(own, embed(own), strict=True)
    commonness = Counter({topic.name: topic.opinions for topic in topics})
    foreign = {topic.name: max(0, 1 - topic.sources / _GENERAL_SOURCES) for topic in topics}
    spellings = {
        plain_phrase(name): name for name in sorted(candidates, key=commonness.__getitem__)
    }
    names = [name for plain, name in spellings.items() if plain not in {*whole, OTHER, OVERALL}]

    particulars = particular(np.array([candidates[name] for name in names]))
    likeness = normalize(centres) @ normalize(particulars).T
    scores = likeness + _COMMON_IN_THE_CORPUS * np.log1p([commonness[name] for name in names])
    for at, theme in enumerate(themes):
        targets = Counter(plain_phrase(gist.target) for gist in theme)
        said = {word for target in targets for word in target.split()}
        scores[at] -= _NEAR_ANOTHER_THEME * np.delete(likeness, at, 0).max(0, initial=0)
        scores[at] += [
            _OFTEN_SAID * targets[plain_phrase(name)] / len(theme)
            - _FOREIGN * foreign.get(name, 1) * (not said.issuperset(plain_phrase(name).split()))
            for name in names
        ]
    return [names[at] for at in linear_sum_assignment(scores, maximize=True)[1]]


def _main_targets(theme: Sequence[Gist]) -> list[str]:
    """Brands and people are mostly written with a capital."""
    written = Counter(gist.target for gist in theme if gist.target)
    return [
        name
        for name, count in written.items()
        if count >= max(2, _LEAST_NAME_SHARE * len(theme), written[name.title()])
        and name == " ".join(words_of(name)[:_LONGEST_NAME])
    ]


def _head(phrase: str) -> str:
    return phrase.rpartition(" ")[2]


def _singular(word: str) -> str:
    return simplemma.lemmatize(word, "en").casefold() if word.endswith("s") else word

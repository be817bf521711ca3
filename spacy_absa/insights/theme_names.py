"""A short name for each theme: one of its own targets, or a common topic of the corpus."""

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

_VERDICTS_OF_THE_WHOLE = 0.25
_TARGETS_A_THEME, _LONGEST_NAME = 5, 3
# A topic of this many of the corpus's sources suits any trade.
_GENERAL_SOURCES = 4
_OWN_WORD, _COMMON_WORD, _SHARED_WORD = 0.25, 0.01, 0.3


@lru_cache(1 << 16)
def plain_phrase(phrase: str | None) -> str:
    """The same for "Prices" and "price"."""
    return " ".join(map(_singular, words_of(phrase or "")))


def names_of_the_whole(gists: Iterable[Gist]) -> set[str]:
    """The targets on which verdicts are often passed: "product", "place", "Alexa"."""
    uses, verdicts = Counter[str](), Counter[str]()
    for gist in gists:
        uses[plain_phrase(gist.target)] += 1
        verdicts[plain_phrase(gist.target)] += gist.aspect == OVERALL
    return {name for name in uses if verdicts[name] >= _VERDICTS_OF_THE_WHOLE * uses[name]}


def name_themes(
    themes: Sequence[Sequence[Gist]], centres: Sequence[np.ndarray], whole: set[str], embed: Embed
) -> list[str]:
    """A good name is near its theme and far from the rest. No two are the same."""
    if not themes:
        return []
    targets = [Counter(" ".join(words_of(it.target or "")) for it in theme) for theme in themes]
    said = {
        word
        for theme in themes
        for gist in theme
        for phrase in (gist.target, *gist.words)
        for word in plain_phrase(phrase).split()
    }
    own = [name for counts in targets for name in _fit_for_names(counts)]
    candidates = dict(zip(own, embed(own), strict=True)) if own else {}
    commonness = {}
    for topic, vector in zip(*common_topics(), strict=True):
        if topic.sources >= _GENERAL_SOURCES or said.issuperset(plain_phrase(topic.name).split()):
            candidates[topic.name], commonness[topic.name] = vector, np.log(topic.opinions)
    # Reversed, so that of two spellings the reviews' own is kept.
    spellings = {plain_phrase(name): name for name in reversed(candidates)}
    names = [name for plain, name in spellings.items() if plain not in {*whole, OTHER, OVERALL}]

    likeness = (
        normalize(centres) @ normalize(particular(np.array([candidates[name] for name in names]))).T
    )
    scores = likeness + _COMMON_WORD * np.array([commonness.get(name, 0) for name in names])
    for at, counts in enumerate(targets):
        scores[at] += _OWN_WORD * np.array([counts[name] for name in names]) / counts.total()
        scores[at] -= _SHARED_WORD * np.delete(likeness, at, 0).max(0, initial=0)
    return [names[at] for at in linear_sum_assignment(scores, maximize=True)[1]]


def _fit_for_names(targets: Counter[str]) -> list[str]:
    """Brands and people are not in the dictionary, or only with a capital."""
    return [
        target
        for target, count in targets.most_common(_TARGETS_A_THEME)
        if count > 1
        and 0 < len(target.split()) <= _LONGEST_NAME
        and all(map(_is_common_word, target.split()))
    ]


def _is_common_word(word: str) -> bool:
    return simplemma.is_known(word, "en") and simplemma.lemmatize(word, "en").islower()


def _singular(word: str) -> str:
    return simplemma.lemmatize(word, "en").casefold() if word.endswith("s") else word

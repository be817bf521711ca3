"""Which theme each opinion counts under."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ..data.aspects import OTHER
from ..data.names import folded
from ..ready.topics import ASPECTS
from .rereading import Read, reread_doubtful
from .survey import Survey
from .themes import OVERALL, Embed, Gist, find_themes

# The ready model's. They suit any business, and so say little about one.
GENERAL_ASPECTS = set(filter(None, ASPECTS))
# Among this many opinions, the ready model finds a verdict on the whole.
_SURE_OF_A_VERDICT = 200
# Enough to tell the product's own names.
_TEXTS = 2000


class Grouping(NamedTuple):
    """`basis` is what the themes are: "aspects", "meaning" or "targets".

    `verdicts` is the theme of opinions on the whole, which name nothing to act on.
    """

    themes: list[str]
    basis: str
    verdicts: str | None = None


def group_opinions(
    survey: Survey, targets: Sequence[str | None], embed: Embed | None, read: Read | None = None
) -> Grouping:
    """The user's own aspects if there are any, and else groups by meaning if `embed` is given."""
    mentions = survey.mentions
    aspects = {mention.aspect for mention in mentions if mention.aspect}
    own = bool(aspects - GENERAL_ASPECTS) or (
        bool(aspects) and OVERALL not in aspects and len(mentions) >= _SURE_OF_A_VERDICT
    )
    if embed and not own and any(targets):
        return Grouping(_by_meaning(survey, targets, embed, read), "meaning", OVERALL)
    if aspects:
        themes = [mention.aspect or OTHER for mention in mentions]
        verdicts = min((name for name in aspects if folded(name) == OVERALL), default=None)
        return Grouping(themes, "aspects", verdicts)
    return Grouping([target or OTHER for target in targets], "targets")


def _by_meaning(
    survey: Survey, targets: Sequence[str | None], embed: Embed, read: Read | None
) -> list[str]:
    """A form's "Did not answer" is no complaint about the telephone, so it joins no theme."""
    gists = {
        at: Gist(target, mention.words, mention.aspect)
        for at, (mention, target) in enumerate(zip(survey.mentions, targets, strict=True))
        if target or survey.reviews[mention.review].text not in survey.stock_answers
    }
    texts = [review.text for review in survey.reviews[:: len(survey.reviews) // _TEXTS + 1]]
    mentions = [survey.mentions[at] for at in gists]
    reread = partial(reread_doubtful, mentions, survey.reviews, read) if read else None
    numbers, names = find_themes(
        [*gists.values()], embed, sentences=texts, broad=True, reread=reread
    )
    themes = {at: names[n] for at, n in zip(gists, numbers, strict=True) if n is not None}
    return [themes.get(at, OTHER) for at in range(len(targets))]

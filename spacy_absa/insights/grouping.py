"""Which theme each opinion counts under."""

from collections.abc import Sequence
from typing import NamedTuple

from ..data.aspects import OTHER
from ..ready.topics import ASPECTS
from .survey import Mention
from .themes import OVERALL, Embed, Gist, find_themes

# The ready model's. They suit any business, and so say little about one.
GENERAL_ASPECTS = set(filter(None, ASPECTS))
# Among this many opinions, the ready model finds a verdict on the whole.
_SURE_OF_A_VERDICT = 200


class Grouping(NamedTuple):
    """`basis` is what the themes are: "aspects", "meaning" or "targets".

    `verdicts` is the theme of opinions on the whole, which name nothing to act on.
    """

    themes: list[str]
    basis: str
    verdicts: str | None = None


def group_opinions(
    mentions: Sequence[Mention], targets: Sequence[str | None], embed: Embed | None
) -> Grouping:
    """The user's own aspects if there are any, and else groups by meaning if `embed` is given."""
    aspects = {mention.aspect for mention in mentions if mention.aspect}
    own = bool(aspects - GENERAL_ASPECTS) or (
        bool(aspects) and OVERALL not in aspects and len(mentions) >= _SURE_OF_A_VERDICT
    )
    if embed and not own and any(targets):
        pairs = zip(mentions, targets, strict=True)
        numbers, names = find_themes([Gist(name, m.words, m.aspect) for m, name in pairs], embed)
        return Grouping([OTHER if at is None else names[at] for at in numbers], "meaning", OVERALL)
    if aspects:
        themes = [mention.aspect or OTHER for mention in mentions]
        return Grouping(themes, "aspects", None if own else OVERALL)
    return Grouping([target or OTHER for target in targets], "targets")

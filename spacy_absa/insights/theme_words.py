"""What a theme covers, in the reviews' own words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from .theme_names import plain_phrase
from .themes import Embed, Gist, Meanings, Themes

_CANDIDATES, _PHRASES = 60, 8
_SHORT_PHRASE = re.compile(r"[^\W\d_]{2,}([ '’-][^\W\d_]+){,2}")
# Read alone, "rude" points to a theme, and "great" to none.
_LEAST_FIT, _NEAR_THE_BEST = 0.22, 0.7
_LEAST_OWN_SHARE = 0.5
# Among more phrases than this, one that is used once is not typical.
_FEW_PHRASES = 100
_QUOTE_LENGTHS = range(30, 141)


class Voice(NamedTuple):
    gist: Gist
    polarity: str | None
    sentence: str


def describe_themes(voices: Sequence[Voice], themes: Themes, embed: Embed) -> list[str]:
    """For each, common targets and opinion words that stand for it and for no other."""
    uses: defaultdict[int | None, Counter[Gist]] = defaultdict(Counter)
    proper = _proper_names(voices)
    for voice, number in zip(voices, themes.numbers, strict=True):
        uses[number].update(_phrases(voice.gist, proper))
    everywhere = sum(uses.values(), Counter[Gist]())
    candidates = [
        (number, phrase, count)
        for number in range(len(themes.names))
        for phrase, count in uses[number].most_common(_CANDIDATES)
        if count >= _LEAST_OWN_SHARE * everywhere[phrase]
        and (count > 1 or uses[number].total() <= _FEW_PHRASES)
    ]
    gists = [voice.gist for voice in voices] + [phrase for _, phrase, _ in candidates]
    of_voices, of_phrases = np.split(Meanings(gists, embed)[np.arange(len(gists))], [len(voices)])
    members = np.array(themes.numbers) == np.arange(len(themes.names))[:, None]
    fits = of_phrases @ normalize(members @ of_voices).T

    scores: list[Counter[str]] = [Counter() for _ in themes.names]
    for (number, phrase, count), fit in zip(candidates, fits, strict=True):
        if fit[number] >= max(_LEAST_FIT, _NEAR_THE_BEST * fit.max()):
            scores[number][phrase.target or phrase.words[0]] += np.sqrt(count) * fit[number]
    return [", ".join(_unlike(*pair)) for pair in zip(themes.names, scores, strict=True)]


def typical_quote(voices: Sequence[Voice], topics: np.ndarray, mixed: set[str]) -> str:
    """The sentence nearest to the theme's middle, if possible one of a line and not `mixed`."""
    plain = [(len(it.sentence) in _QUOTE_LENGTHS) + (it.sentence not in mixed) for it in voices]
    sentence = voices[int(np.argmax(plain + topics @ topics.mean(0)))].sentence
    longest = _QUOTE_LENGTHS[-1]
    return sentence if len(sentence) <= longest else sentence[:longest] + "..."


def _proper_names(voices: Sequence[Voice]) -> set[str]:
    """The words that mostly have a capital, even inside a sentence."""
    sentences = {voice.sentence for voice in voices}
    written = Counter(word for it in sentences for word in re.findall(r"\w+", it)[1:])
    return {it.lower() for it in written if it.istitle() and written[it] > written[it.lower()]}


def _phrases(gist: Gist, proper: set[str]) -> Iterator[Gist]:
    """Each as an opinion that says nothing more."""
    for place, phrase in enumerate((gist.target or "", *gist.words)):
        if _SHORT_PHRASE.fullmatch(phrase) and proper.isdisjoint(phrase.lower().split()):
            yield Gist(None, (phrase.lower(),), None) if place else Gist(phrase.lower(), (), None)


def _unlike(name: str, scores: Counter[str]) -> list[str]:
    """After "driver", neither "drivers" nor "ambulance driver" adds anything."""
    chosen: list[str] = []
    for phrase, _ in scores.most_common():
        plain = f" {plain_phrase(phrase)} "
        if not any(f" {plain_phrase(it)} " in plain for it in chosen):
            chosen += [phrase] * (plain.strip() != plain_phrase(name))
    return chosen[:_PHRASES] or [name]

"""Which targets are spellings of one name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice

import simplemma
from rapidfuzz import process
from rapidfuzz.distance import OSA

_WORD = re.compile(r"[^\s\-‐‑'’]+")
_VOWELS = "aeiou"
# In shorter words, one letter is too often all that tells two things apart.
_EDITABLE_LENGTHS = range(5, 31)
_SHORTEST_MISTYPED = 6
_ENDING = 4
_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 200, 200
_ENGLISH_SHARE, _FOREIGN_TEXTS = 0.75, 0.05
_BYTES_TO_TELL = 30


def mostly_english(texts: Iterable[str]) -> bool:
    """Words count by their bytes, since a whole Chinese clause is one."""
    english, every, foreign = 0, 0, []
    for text in islice(texts, _SAMPLE_TEXTS):
        words = re.findall(r"[^\W\d_]{2,}", text[:_SAMPLE_CHARACTERS].casefold())
        known, size = (len("".join(it).encode()) for it in (filter(_is_english, words), words))
        english, every = english + known, every + size
        foreign.append(size >= _BYTES_TO_TELL and 2 * known < size)
    return english >= _ENGLISH_SHARE * every and sum(foreign) <= _FOREIGN_TEXTS * len(foreign)


def merge_spellings(counts: Mapping[str, int], english: bool = True) -> dict[str, str]:
    """For each spelling, the commonest spelling of its name, in its commonest letter case.

    Only a dictionary tells a slip from another word, so slips are merged in English texts alone.
    """
    words = {
        name: [_plain(word, english) for word in _WORD.findall(name)] or [name] for name in counts
    }
    frequency: Counter[str] = Counter()
    for name, count in counts.items():
        for word in words[name]:
            frequency[word] += count
    singular = {word: _singular(word, frequency, english) for word in frequency}
    singulars: Counter[str] = Counter()
    for word, count in frequency.items():
        singulars[singular[word]] += count
    usual = {word: word for word in singulars} | (_usual_spellings(singulars) if english else {})
    variants: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, count in counts.items():
        variants[_joined([usual[singular[word]] for word in words[name]])][name] = count
    names: dict[str, str] = {}
    for spellings in variants.values():
        names |= dict.fromkeys(spellings, _commonest(spellings))
    return names


def _commonest(spellings: Counter[str]) -> str:
    folded: Counter[str] = Counter()
    for spelling, count in spellings.items():
        folded[spelling.casefold()] += count
    return max(spellings, key=lambda name: (folded[name.casefold()], spellings[name], name))


def _is_english(word: str) -> bool:
    return simplemma.is_known(word, lang="en")


def _plain(word: str, english: bool) -> str:
    """Accents go only from English words ("café"). In other languages they tell words apart."""
    word = unicodedata.normalize("NFKC", word).casefold()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return bare if english and bare != word and len(bare) > 3 and _is_english(bare) else word


def _singular(word: str, seen: Mapping[str, int], english: bool) -> str:
    # The lemma of other words would make "packaging" a "package".
    if len(word) < 3 or not word.endswith("s") or not word.isalpha():
        return word
    if english and _is_english(word):
        return simplemma.lemmatize(word, lang="en").casefold()
    return word[:-1] if len(word) in _EDITABLE_LENGTHS and word[:-1] in seen else word


def _joined(words: list[str]) -> str:
    """Spaces count only between digits: "ice cream" is "icecream", but "2 4" is not "24"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


def _usual_spellings(frequency: Counter[str]) -> dict[str, str]:
    """A word joins the commonest dictionary word that it is a variant of."""
    usual = {}
    heads_by_ends: defaultdict[str, list[str]] = defaultdict(list)
    for word in sorted(frequency, key=lambda word: (-frequency[word], not _is_english(word), word)):
        if len(word) not in _EDITABLE_LENGTHS or not word.isalpha():
            continue
        heads = heads_by_ends[word[0] + word[-1]]
        near = process.extract(word, heads, scorer=OSA.distance, score_cutoff=1, limit=None)
        if head := next((head for head, _, _ in near if _is_variant(word, head)), None):
            usual[word] = head
        elif _is_english(word):
            heads.append(word)
    return usual


def _is_variant(word: str, head: str) -> bool:
    """A typing slip is not in the dictionary. A word that is must sound the same."""
    if _is_english(word):
        return _differ_in_a_weak_vowel(word, head)
    if len(head) < _SHORTEST_MISTYPED:
        return False
    # Another consonant often makes another word: marsala is not masala.
    if len(word) != len(head):
        return set(word) <= set(head + _VOWELS)
    return set((Counter(word) - Counter(head)) + (Counter(head) - Counter(word))) <= set(_VOWELS)


def _differ_in_a_weak_vowel(word: str, head: str) -> bool:
    """As in ambiance and ambience, or flavour and flavor, but not shipping and shopping."""
    short, long = sorted((word, head), key=len)
    at = next((i for i, letter in enumerate(short) if letter != long[i]), 0)
    past_first_syllable = re.search(f"[{_VOWELS}][^{_VOWELS}]", short[:at])
    if not past_first_syllable or at < len(short) - _ENDING or long[at] not in _VOWELS:
        return False
    if len(short) == len(long):
        return short[at] in _VOWELS and short[at + 1 :] == long[at + 1 :] and len(short) > 6
    return long[at - 1] in _VOWELS.replace(long[at], "") and short[at:] == long[at + 1 :]

"""The common topics of the corpus, and a guess at an opinion's topic from its words alone.

`ready_model/topics.py` writes both files. Vectors lie in the space of `phrase_vectors`.
"""

import csv
import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

Embed = Callable[[Sequence[str]], np.ndarray]

NAMES = Path(__file__).with_name("topics.tsv")
WEIGHTS = Path(__file__).with_name("topics.safetensors")
ASPECTS = (
    *(None, "appearance", "cleanliness", "comfort", "delivery", "features", "location"),
    *("overall", "performance", "price", "quality", "service", "usability"),
)

_MOST_WORDS = 4000
_WORD = re.compile(r"[^\W\d_]{1,30}(?:['’][^\W\d_]{1,2})?")


class Gist(NamedTuple):
    """Of one opinion. `aspect` is the ready model's own, if it is known."""

    target: str | None
    words: tuple[str, ...]
    aspect: str | None


class Topic(NamedTuple):
    """How many opinions of the corpus have it, and from how many of its sources."""

    name: str
    opinions: int
    sources: int


class Bags(NamedTuple):
    """(gists, words) counts of the words of targets and of opinions, and each aspect's number."""

    words: list[str]
    targets: csr_array
    opinions: csr_array
    aspects: np.ndarray


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


@cache
def common_topics() -> tuple[list[Topic], np.ndarray]:
    with NAMES.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    return [Topic(name, *map(int, counts)) for name, *counts in rows], _weights()["names"]


def particular(vectors: np.ndarray) -> np.ndarray:
    """Without what all topics have in common, which is all that a doubtful guess consists of."""
    usual = _weights()["mean"] / np.linalg.norm(_weights()["mean"])
    return np.asarray(vectors - np.outer(vectors @ usual, usual))


def bags_of_words(gists: Sequence[Gist]) -> Bags:
    numbers: dict[str, int] = {}
    rows = [
        [numbers.setdefault(word, len(numbers)) for word in words_of(text)]
        for gist in gists
        for text in (gist.target or "", " ".join(gist.words))
    ]
    columns, ends = [at for row in rows for at in row], np.cumsum([0, *map(len, rows)])
    counts = csr_array((np.ones(len(columns), "f"), columns, ends), (len(rows), len(numbers) or 1))
    aspects = [ASPECTS.index(it.aspect) if it.aspect in ASPECTS else 0 for it in gists]
    return Bags([*numbers] or [""], counts[::2], counts[1::2], np.array(aspects))


class Guesser:
    """Only the commonest single words are embedded, however many reviews there are."""

    def __init__(self, gists: Sequence[Gist], embed: Embed) -> None:
        self._bags = bags_of_words(gists)
        uses = (self._bags.targets + self._bags.opinions).sum(0)
        common = np.argsort(-uses, kind="stable")[:_MOST_WORDS]
        vectors = np.zeros((len(uses), len(_weights()["mean"])), "f")
        vectors[common] = embed([self._bags.words[at] for at in common])
        self._of_targets, self._of_opinions = (
            vectors * np.exp(vectors @ salience)[:, None] for salience in _weights()["salience"]
        )

    def targets(self, rows: np.ndarray) -> np.ndarray:
        """Unit vectors, or zeros where there is no target."""
        return np.asarray(normalize(self._bags.targets[rows] @ self._of_targets))

    def topics(self, rows: np.ndarray) -> np.ndarray:
        """Each is the mean of the unit vectors that it might be, so a doubtful one is short."""
        weights = _weights()
        words = normalize(self._bags.opinions[rows] @ self._of_opinions)
        hidden = np.hstack([self.targets(rows), words]) @ weights["inner"]
        hidden += weights["aspects"][self._bags.aspects[rows]]
        return np.asarray(np.maximum(hidden, 0) @ weights["outer"])


@cache
def _weights() -> dict[str, np.ndarray]:
    return {key: it.astype("f") for key, it in safetensors.numpy.load_file(WEIGHTS).items()}

"""Training batches that waste little on padding."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import spacy
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words

_BATCHES_A_POOL = 8


@spacy.registry.batchers("spacy-absa.SimilarLengths.v1")
def make_batcher(size: int) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Batches of texts of similar length, with `size` words on average."""

    def batches(examples: Iterable[Example]) -> Iterator[list[Example]]:
        for pool in minibatch_by_words(examples, size * _BATCHES_A_POOL):
            pool.sort(key=len)
            count = min(max(round(sum(map(len, pool)) / size), 1), len(pool))
            # Each step counts the same, so equal numbers of texts give each text an equal say.
            cuts = [len(pool) * part // count for part in range(count + 1)]
            yield from (pool[a:b] for a, b in random.sample([*pairwise(cuts)], count))

    return batches

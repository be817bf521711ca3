"""Tag schemes, and the two decoders that turn per-word scores into tags."""

import re
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

OUTSIDE, BEGIN, INSIDE = range(3)
# In the TO scheme every word of a span has the tag BEGIN.
TAG_COUNTS = {"BIO": 3, "TO": 2}
FORBIDDEN = -1e4

_SPAN_PATTERNS = {"BIO": re.compile(b"[\x01\x02]\x02*"), "TO": re.compile(b"\x01+")}


def spans_to_tags(spans: Iterable[tuple[int, int]], length: int, scheme: str = "BIO") -> list[int]:
    """Of two spans that overlap, the earlier one is kept."""
    tags = [OUTSIDE] * length
    for start, end in sorted(spans):
        if tags[start] == OUTSIDE:
            tags[start:end] = [BEGIN] + [INSIDE if scheme == "BIO" else BEGIN] * (end - start - 1)
    return tags


def tags_to_spans(tags: Sequence[int], scheme: str = "BIO") -> list[tuple[int, int]]:
    return [match.span() for match in _SPAN_PATTERNS[scheme].finditer(bytes(tags))]


class Softmax(nn.Module):
    """Tags each word on its own."""

    def loss(self, emissions: Tensor, allowed: Tensor, mask: Tensor) -> Tensor:
        """As `CRF.loss`."""
        right = emissions.masked_fill(~allowed, FORBIDDEN).logsumexp(-1)
        return ((emissions.logsumexp(-1) - right) * mask).sum(-1)

    def decode(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """As `CRF.decode`."""
        return emissions.argmax(-1) * mask


class CRF(nn.Module):
    """A linear-chain conditional random field (Lafferty et al. 2001).

    `emissions` are (batch, words, tags) in float32. `mask` is (batch, words), true for the
    first words of each row, at least one.
    """

    def __init__(self, scheme: str = "BIO") -> None:
        super().__init__()
        count = TAG_COUNTS[scheme]
        self.scheme = scheme
        self.first = nn.Parameter(torch.zeros(count))
        self.transitions = nn.Parameter(torch.zeros(count, count))
        self.last = nn.Parameter(torch.zeros(count))

    def loss(self, emissions: Tensor, allowed: Tensor, mask: Tensor) -> Tensor:
        """(batch,) negative log probability of all paths that keep to the `allowed` tags.

        `allowed` is (batch, words, tags). A word that is not annotated allows every tag.
        """
        both = torch.cat([emissions, emissions.masked_fill(~allowed, FORBIDDEN)])
        every_path, right_paths = self._log_partition(both, mask.repeat(2, 1)).chunk(2)
        return every_path - right_paths

    def decode(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """(batch, words) tags of the best path, OUTSIDE where masked."""
        first, transitions = self._constrained()
        scores = first + emissions[:, 0]
        unchanged = torch.arange(len(first), device=scores.device)
        pointers = []
        for word in range(1, mask.shape[1]):
            best, previous = (scores[:, :, None] + transitions).max(1)
            scores = torch.where(mask[:, word, None], best + emissions[:, word], scores)
            pointers.append(torch.where(mask[:, word, None], previous, unchanged))
        path = [(scores + self.last).argmax(-1, keepdim=True)]
        for previous in reversed(pointers):
            path.append(previous.gather(1, path[-1]))
        return torch.cat(path[::-1], dim=1) * mask

    def _constrained(self) -> tuple[Tensor, Tensor]:
        if self.scheme != "BIO":
            return self.first, self.transitions
        first, transitions = self.first.clone(), self.transitions.clone()
        first[INSIDE] = transitions[OUTSIDE, INSIDE] = FORBIDDEN
        return first, transitions

    def _log_partition(self, emissions: Tensor, mask: Tensor) -> Tensor:
        first, transitions = self._constrained()
        by_word = emissions.unbind(1)
        scores = first + by_word[0]
        for word in range(1, len(by_word)):
            extended = (scores[:, :, None] + transitions).logsumexp(1) + by_word[word]
            scores = torch.where(mask[:, word, None], extended, scores)
        return (scores + self.last).logsumexp(-1)

"""What an opinion is about, as a vector that can be held against any aspect's name."""

from enum import IntEnum
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .tagging import FORBIDDEN

_VIEWS = 2
_START_OF_KIND = [3.0, -0.3, 0.5]
_ADAPTER_WIDTH = 64
# The head knows the corpus's targets by heart, so training would never learn this for others.
LEAST_LIKENESS, _PULL = 0.3, 0.45
# Pulls a correction towards "no change".
_PRIOR = 1.0
# The detector's own aspect is a hint, and often a wrong one.
_ASPECT_DROPOUT = 0.4


class Subjects(NamedTuple):
    """One row an opinion.

    rows: (opinions, words) index of each word's vector, -1 for padding.
    starts, ends: (opinions,) the target's words, end excluded. Equal if it is implicit.
    aspects, polarities: (opinions,) the detector's label numbers from 1, or 0 for none.
    """

    rows: Tensor
    starts: Tensor
    ends: Tensor
    aspects: Tensor
    polarities: Tensor


class Wordings(NamedTuple):
    """The ways in which a user's aspects are put, one row each.

    vectors: (wordings, width) unit vectors.
    kinds: (wordings,) one of `Kind`.
    owners: (wordings,) the aspect that each stands for, from 1. "Other" is 0.
    """

    vectors: Tensor
    kinds: Tensor
    owners: Tensor


class Lines(NamedTuple):
    """Wordings, ready to be held against any number of opinions. The first is for "other".

    An opinion is its topic, joined with its target's phrase vector or with zeros.

    slopes: (wordings, 2 * width) and offsets: (wordings,) give its logit for each wording.
    vectors: (wordings, width) where its target is like one, the logit gains by `pulls`.
    """

    slopes: Tensor
    offsets: Tensor
    vectors: Tensor
    pulls: Tensor
    owners: Tensor


class Kind(IntEnum):
    NAME = 0
    DESCRIBED = 1
    PART = 2
    EXAMPLE = 3


class Topics(nn.Module):
    def __init__(
        self, *, input_width: int, width: int, aspects: list[str], polarities: list[str]
    ) -> None:
        super().__init__()
        self.aspect = nn.Embedding(len(aspects) + 1, input_width)
        self.polarity = nn.Embedding(len(polarities) + 1, input_width)
        self.query = nn.Linear(input_width, _VIEWS * input_width)
        joined = (2 + _VIEWS) * input_width
        self.direct = nn.Linear(joined, width)
        self.hidden = nn.Sequential(nn.Linear(joined, width), nn.GELU(), nn.Linear(width, width))
        # A name's vector is moved to where its opinions lie, and gets a breadth.
        self.adapt = nn.Sequential(
            nn.Dropout(0.2),
            nn.Linear(width, _ADAPTER_WIDTH),
            nn.GELU(),
            nn.Linear(_ADAPTER_WIDTH, width + 1),
        )
        self.other = nn.Linear(width, 1)
        # For each kind: the log of its sharpness, its bias, and how much several of it count less.
        self.kinds = nn.Parameter(torch.tensor([_START_OF_KIND] * len(Kind)))
        for weight in (*self.adapt[3].parameters(), *self.other.parameters()):
            nn.init.zeros_(weight)
        for layer in (self.aspect, self.polarity, self.query):
            nn.init.normal_(layer.weight, std=0.02)

    def forward(
        self,
        vectors: Tensor,
        subjects: Subjects,
        lesson: tuple[Lines, Tensor, Tensor] | None = None,
    ) -> Tensor:
        """The opinions' topics or, given lines, targets' vectors and gold aspects, the loss."""
        topics = self.encode(vectors, subjects)
        if lesson is None:
            return topics
        lines, targets, gold = lesson
        logits = match(torch.cat([topics, targets], dim=1), lines)
        return functional.cross_entropy(logits, gold, reduction="sum")

    def prepare(self, wordings: Wordings) -> Lines:
        vectors, kinds, owners = wordings
        moves = self.adapt(vectors)
        sharpness, bias, discount = self.kinds[kinds].unbind(1)
        _, groups, sizes = (owners * len(Kind) + kinds).unique(
            return_inverse=True, return_counts=True
        )
        slopes = functional.normalize(vectors + moves[:, 1:], dim=1) * sharpness.exp()[:, None]
        offsets = bias * sharpness.exp() + moves[:, 0] - discount * sizes[groups].log()
        return Lines(
            functional.pad(torch.cat([self.other.weight, slopes]), (0, vectors.shape[1])),
            torch.cat([self.other.bias, offsets]),
            functional.pad(vectors, (0, 0, 1, 0)),
            functional.pad(_PULL * sharpness.exp(), (1, 0)),
            functional.pad(owners, (1, 0)),
        )

    def encode(self, vectors: Tensor, subjects: Subjects) -> Tensor:
        """(tokens, input width) -> (opinions, width) unit vectors."""
        rows, starts, ends, aspects, polarities = subjects
        if self.training:
            aspects = aspects * (torch.rand(aspects.shape, device=rows.device) >= _ASPECT_DROPOUT)
        words, mask = functional.embedding(rows.clamp(min=0), vectors), rows >= 0
        positions = torch.arange(rows.shape[1], device=rows.device)
        inside = (starts[:, None] <= positions) & (positions < ends[:, None])
        shares = torch.stack([inside, mask], dim=1).float()
        target, sentence = (shares / shares.sum(2, keepdim=True).clamp(min=1) @ words).unbind(1)
        target = target + self.aspect(aspects) + self.polarity(polarities)
        queries = self.query(target).unflatten(1, (_VIEWS, -1))
        attention = queries @ words.transpose(1, 2) * words.shape[-1] ** -0.5
        views = attention.masked_fill(~mask[:, None], FORBIDDEN).softmax(-1) @ words
        joined = torch.cat([target, sentence, views.flatten(1)], dim=1)
        return functional.normalize(self.direct(joined) + self.hidden(joined), dim=1)


def match(opinions: Tensor, lines: Lines) -> Tensor:
    """(opinions, aspects + 1) logits: the log of the summed odds of each aspect's wordings."""
    likeness = opinions[:, lines.vectors.shape[1] :] @ lines.vectors.T
    logits = functional.linear(opinions, lines.slopes, lines.offsets)
    logits = logits + (likeness - LEAST_LIKENESS).relu() * lines.pulls
    top = logits.amax(1, keepdim=True).detach()
    odds = logits.new_full((len(logits), int(lines.owners.max()) + 1), 1e-30)
    return odds.index_add(1, lines.owners, (logits - top).exp()).log() + top


def corrected(lines: Lines, opinions: Tensor, logits: Tensor, owners: Tensor) -> Lines:
    """Logistic regression on top of the opinions' `logits`, so it learns only from mistakes."""
    changes = opinions.new_zeros(logits.shape[1], opinions.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([changes], max_iter=30, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        misfit = functional.cross_entropy(logits + opinions @ changes.T, owners, reduction="sum")
        (total := misfit + _PRIOR / 2 * changes.square().sum()).backward()
        return total

    optimizer.step(loss)
    return lines._replace(slopes=lines.slopes + changes.detach()[lines.owners])

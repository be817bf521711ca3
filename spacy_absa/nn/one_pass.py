"""Scores for every (target, aspect, polarity) of a sentence from one encoding of it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .tagging import FORBIDDEN

# Fixed, so that an opinion's score does not depend on the threshold.
_LEAST_TARGET = 0.05
# Keeps what the data never held, such as an implicit target, from being lifted into sight.
_MOST_LIFT = 3


class Supervision(NamedTuple):
    """Gold for a batch of sentences.

    Labels are cells of a (2 * batch + spans, aspects, polarities) table. Its rows say: the
    sentence holds this pair; it holds it with an implicit target; this gold span has it.

    spans: (spans, 3) sentence, start and end of each gold target.
    complete: (batch,) whether every target of the sentence is among `spans`.
    bags: (labels, size) cells of which at least one is true, -1 for padding.
    doubtful: (cells,) cells that may be either. All cells named in neither are false.
    """

    spans: Tensor
    complete: Tensor
    bags: Tensor
    doubtful: Tensor


class _TargetScorer(nn.Module):
    """Is this span a target?"""

    def __init__(self, input_width: int, width: int, max_words: int) -> None:
        super().__init__()
        self.project = nn.Linear(input_width, 3 * width)
        self.length = nn.Embedding(max_words, width)
        self.score = nn.Linear(width, 1)
        nn.init.zeros_(self.length.weight)
        nn.init.constant_(self.score.bias, -4)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        """(batch, words, width) -> (batch, start, length - 1) logits, FORBIDDEN past the end."""
        count, longest = mask.shape[1], self.length.num_embeddings
        # With words first, the spans of one length are slices that lie together in memory.
        by_word = words.transpose(0, 1).contiguous()
        opening, closing, inner = (
            functional.linear(by_word, weight, bias)
            for weight, bias in zip(
                self.project.weight.chunk(3), self.project.bias.chunk(3), strict=True
            )
        )
        logits = words.new_full((longest, count, len(words)), FORBIDDEN)
        total = inner
        for extra in range(min(longest, count)):
            if extra:
                total = total[:-1] + inner[extra:]
            features = torch.add(closing[extra:], total, alpha=1 / (extra + 1))
            features += opening[: count - extra]
            features += self.length.weight[extra]
            logits[extra, : count - extra] = self.score(features.relu_())[..., 0]
        starts = torch.arange(count, device=words.device)
        ends = starts[:, None] + torch.arange(longest, device=words.device)
        return logits.permute(2, 1, 0).masked_fill(ends >= mask.sum(1)[:, None, None], FORBIDDEN)


class _SpanLabeller(nn.Module):
    """Which pairs does this target have? A sum of terms, so rare pairs borrow from common ones."""

    def __init__(self, width: int, aspect_count: int, polarity_count: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.context = nn.Linear(width, width)
        self.polarity = nn.Linear(width, polarity_count)
        self.pair = nn.Linear(width, aspect_count * polarity_count)
        self.aspects = nn.Parameter(torch.randn(aspect_count, width) * 0.02)
        nn.init.zeros_(self.query.weight)
        nn.init.zeros_(self.pair.weight)
        nn.init.constant_(self.pair.bias, -3)

    def forward(self, words: Tensor, mask: Tensor, spans: Tensor) -> Tensor:
        """(spans, 3) sentence, start and end -> (spans, aspects, polarities) logits."""
        sentence, start, end = spans.unbind(1)
        words, mask = words.index_select(0, sentence), mask[sentence]
        positions = torch.arange(mask.shape[1], device=words.device)
        inside = (start[:, None] <= positions) & (positions < end[:, None])
        target = (inside / (end - start)[:, None])[:, None] @ words
        attention = self.query(target) @ words.transpose(1, 2) * words.shape[-1] ** -0.5
        weights = attention.masked_fill(~mask[:, None], FORBIDDEN).softmax(-1)
        features = (target + self.context(weights @ words))[:, 0]
        pairs: Tensor = self.pair(features).unflatten(1, (len(self.aspects), -1))
        return pairs + (features @ self.aspects.T)[:, :, None] + self.polarity(features)[:, None]


class _SentenceLabeller(nn.Module):
    """Which pairs does the sentence hold at all, and which with an implicit target?"""

    def __init__(self, width: int, aspect_count: int, polarity_count: int) -> None:
        super().__init__()
        self.queries = nn.Parameter(torch.zeros(aspect_count, width))
        self.aspects = nn.Parameter(torch.randn(2, aspect_count, width) * 0.02)
        self.polarity = nn.Linear(width, 2 * polarity_count)
        self.pair = nn.Parameter(torch.zeros(aspect_count, width, 2 * polarity_count))
        self.bias = nn.Parameter(torch.full((aspect_count, 2 * polarity_count), -3.5))
        self.unnamed = nn.Linear(width, 1)

    def forward(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, words, width) -> two (batch, aspects, polarities) logits."""
        padding = ~mask[:, :, None]
        weights = (words @ self.queries.T).masked_fill(padding, FORBIDDEN).softmax(1)
        pooled = weights.transpose(1, 2) @ words
        pairs = self.polarity(pooled) + torch.einsum("baw,awp->bap", pooled, self.pair) + self.bias
        held, implicit = pairs.chunk(2, dim=-1)
        aspects = torch.einsum("baw,kaw->kba", pooled, self.aspects)[..., None]
        unnamed = self.unnamed(words.masked_fill(padding, FORBIDDEN).amax(1))
        return held + aspects[0], implicit + aspects[1] + unnamed[:, None]


class OnePass(nn.Module):
    """P(opinion) = P(the span is a target) * P(aspect and polarity | span).

    With `pools_aspects`, a span's best pair scores P(polarity | span), for aspects that blur.
    """

    def __init__(
        self,
        *,
        input_width: int,
        width: int,
        max_target_words: int,
        aspect_count: int,
        polarity_count: int,
        has_targets: bool,
        pools_aspects: bool = False,
    ) -> None:
        super().__init__()
        self.pools_aspects = pools_aspects
        self.has_targets = has_targets
        self.targets = _TargetScorer(input_width, width, max_target_words)
        self.span_labels = _SpanLabeller(input_width, aspect_count, polarity_count)
        self.sentence_labels = _SentenceLabeller(input_width, aspect_count, polarity_count)

    def start_aspects_from(self, names: Tensor) -> None:
        """Begin with the (aspects, width) vectors of the aspects' names, not with noise."""
        with torch.no_grad():
            self.span_labels.aspects.zero_()
            self.sentence_labels.aspects.zero_()
        self.add_aspect_names(names, torch.ones_like(names[:, 0]))

    def add_aspect_names(self, names: Tensor, shares: Tensor) -> None:
        """Add the (aspects,) `shares` of what sets each name's vector apart from the others'."""
        names = functional.normalize(names, dim=-1)
        names = functional.normalize(names - names.mean(0), dim=-1) * shares[:, None]
        with torch.no_grad():
            self.span_labels.aspects.add_(names)
            self.sentence_labels.aspects.add_(names)
            self.sentence_labels.queries.add_(names / 2)

    def mixed_state(self, aspects: Tensor, polarities: Tensor) -> dict[str, Tensor]:
        """The weights for new labels, each a (new, old) mix of the present labels' weights."""
        pairs = torch.kron(aspects, polarities)
        held_and_implicit = torch.block_diag(polarities, polarities)
        mixes = {
            "span_labels.aspects": {0: aspects},
            "span_labels.polarity.weight": {0: polarities},
            "span_labels.polarity.bias": {0: polarities},
            "span_labels.pair.weight": {0: pairs},
            "span_labels.pair.bias": {0: pairs},
            "sentence_labels.queries": {0: aspects},
            "sentence_labels.aspects": {1: aspects},
            "sentence_labels.polarity.weight": {0: held_and_implicit},
            "sentence_labels.polarity.bias": {0: held_and_implicit},
            "sentence_labels.pair": {0: aspects, 2: held_and_implicit},
            "sentence_labels.bias": {0: aspects, 1: held_and_implicit},
        }
        state: dict[str, Tensor] = self.state_dict()
        for name, by_axis in mixes.items():
            for axis, mix in by_axis.items():
                state[name] = torch.tensordot(mix, state[name], ([1], [axis])).movedim(0, axis)
        return state

    def forward(
        self, vectors: Tensor, rows: Tensor, goal: Supervision | float
    ) -> Tensor | tuple[Tensor, Tensor]:
        """The summed loss, given gold; else the opinions that score at least `goal`.

        `rows` is (batch, words): each word's index in `vectors`, -1 for padding.
        """
        words, mask = functional.embedding(rows.clamp(min=0), vectors), rows >= 0
        if isinstance(goal, Supervision):
            return self._loss(words, mask, goal)
        return self._decode(words, mask, goal)

    def _label_spans(self, words: Tensor, mask: Tensor, spans: Tensor, held: Tensor) -> Tensor:
        # The sentence's pairs guide its spans, also where the data labels the two apart.
        logits: Tensor = self.span_labels(words, mask, spans)
        return logits + (held[spans[:, 0]] + 3) / 2

    def _loss(self, words: Tensor, mask: Tensor, gold: Supervision) -> Tensor:
        held, implicit = self.sentence_labels(words, mask)
        cells = torch.cat([held, implicit, self._label_spans(words, mask, gold.spans, held)])
        cells = cells.flatten()
        false = torch.ones_like(cells)
        false[gold.bags[gold.bags >= 0]] = false[gold.doubtful] = 0
        any_true = cells[gold.bags].masked_fill(gold.bags < 0, FORBIDDEN).logsumexp(1)
        loss = functional.softplus(cells) @ false + functional.softplus(-any_true).sum()
        if not self.has_targets:
            return loss
        logits = self.targets(words, mask)
        sentence, start, end = gold.spans[gold.spans.diff()[:, 1] <= logits.shape[2]].unbind(1)
        truth = torch.zeros_like(logits)
        truth[sentence, start, end - start - 1] = 1
        known = truth.maximum(gold.complete[:, None, None])
        return loss + functional.binary_cross_entropy_with_logits(
            logits, truth, known, reduction="sum"
        )

    def _decode(self, words: Tensor, mask: Tensor, floor: float) -> tuple[Tensor, Tensor]:
        """(opinions, 5) sentence, start, end, aspect and polarity; and (opinions,) scores.

        An implicit target has start and end 0.
        """
        held, implicit = self.sentence_labels(words, mask)
        spans = functional.pad(torch.arange(len(words), device=words.device)[:, None], (0, 2))
        pairs, is_target = implicit.sigmoid(), words.new_ones(len(words))
        if self.has_targets:
            named, named_scores = _best_spans(self.targets(words, mask).sigmoid())
            spans, is_target = torch.cat([spans, named]), torch.cat([is_target, named_scores])
            pairs = torch.cat([pairs, self._label_spans(words, mask, named, held).sigmoid()])
        # A pair that the sentence holds has some target, so its targets' scores should add up.
        shared = torch.zeros_like(held).index_add_(0, spans[:, 0], pairs * is_target[:, None, None])
        lift = (held.sigmoid() / (shared + 1e-9)).clamp(1, _MOST_LIFT)[spans[:, 0]]
        is_best = pairs == pairs.amax((1, 2), keepdim=True)
        if self.pools_aspects:
            is_named = spans[:, 2, None, None] > 0
            pairs = torch.where(is_best & is_named, pairs.sum(1, keepdim=True).clamp(max=1), pairs)
        scores = (pairs * is_target[:, None, None] * lift).clamp(max=1)
        # Doubt between two labels is not two opinions: a second has to be likelier than not.
        kept = (scores >= floor) & ((pairs > 0.5) | is_best)
        cells = kept.nonzero()
        return torch.cat([spans[cells[:, 0]], cells[:, 1:]], dim=1), scores[kept]


def _best_spans(scores: Tensor) -> tuple[Tensor, Tensor]:
    """The likeliest spans that do not overlap, as (spans, 3) and (spans,)."""
    likely = scores >= _LEAST_TARGET
    candidates, values = likely.nonzero(), scores[likely]
    order = values.argsort(descending=True, stable=True)
    candidates, values = candidates[order], values[order]
    candidates[:, 2] += candidates[:, 1] + 1
    taken: set[tuple[int, int]] = set()
    kept = []
    for index, (sentence, start, end) in enumerate(candidates.tolist()):
        covered = {(sentence, word) for word in range(start, end)}
        if taken.isdisjoint(covered):
            taken |= covered
            kept.append(index)
    return candidates[kept], values[kept]

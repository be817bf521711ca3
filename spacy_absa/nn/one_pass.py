"""Scores for every (target, aspect, polarity) of a sentence from one encoding of it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .tagging import FORBIDDEN

# Fixed, so that an opinion's score does not depend on the threshold.
LEAST_TARGET = 0.05
# After its aspects, a row of cells has one for any aspect, and one for "it is a request".
ANY_ASPECT, REQUEST = -2, -1
# Requests are rare, and one cell beside many. At a weight of 1 the encoder hardly learns them.
_REQUEST_WEIGHT = 4
_RANKING_WEIGHT = 2


class Supervision(NamedTuple):
    """Gold for a batch of sentences.

    Labels are cells of a (2 * batch + spans, aspects + 2, polarities) table. Its rows say: the
    sentence holds this; it holds it with an implicit target; this gold span has it.

    spans: (spans, 3) sentence, start and end of each gold target.
    complete: (batch,) whether every target of the sentence is among `spans`.
    bags: (labels, size) cells of which at least one is true, -1 for padding.
    doubtful: (cells,) cells that may be either. Those named in neither are false, but for requests.
    no_requests: (cells,) the cells of requests that are known to be false.
    """

    spans: Tensor
    complete: Tensor
    bags: Tensor
    doubtful: Tensor
    no_requests: Tensor


class _Verdict(nn.Module):
    """Adds the two cells that do not depend on the aspect."""

    def __init__(self, width: int, polarity_count: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(2, polarity_count, width))
        self.bias = nn.Parameter(torch.tensor([[0.0], [-3.0]]).repeat(1, polarity_count))

    def forward(self, features: Tensor, pairs: Tensor) -> Tensor:
        """(rows, width) and (rows, aspects, polarities) -> (rows, aspects + 2, polarities)."""
        sureness, request = (torch.einsum("rw,kpw->rkp", features, self.weight) + self.bias).chunk(
            2, 1
        )
        return torch.cat([pairs, pairs.logsumexp(1, keepdim=True) + sureness, request], dim=1)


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
        self.verdict = _Verdict(width, polarity_count)
        nn.init.zeros_(self.query.weight)
        nn.init.zeros_(self.pair.weight)
        nn.init.constant_(self.pair.bias, -3)

    def forward(self, words: Tensor, mask: Tensor, spans: Tensor, held: Tensor) -> Tensor:
        """(spans, 3) sentence, start and end, and the sentences' cells -> the spans' cells."""
        sentence, start, end = spans.unbind(1)
        words, mask = words.index_select(0, sentence), mask[sentence]
        positions = torch.arange(mask.shape[1], device=words.device)
        inside = (start[:, None] <= positions) & (positions < end[:, None])
        target = (inside / (end - start)[:, None])[:, None] @ words
        attention = self.query(target) @ words.transpose(1, 2) * words.shape[-1] ** -0.5
        weights = attention.masked_fill(~mask[:, None], FORBIDDEN).softmax(-1)
        features = (target + self.context(weights @ words))[:, 0]
        pairs = self.pair(features).unflatten(1, (len(self.aspects), -1))
        pairs = pairs + (features @ self.aspects.T)[:, :, None] + self.polarity(features)[:, None]
        # The sentence's pairs guide its spans, also where the data labels the two apart.
        cells: Tensor = self.verdict(features, pairs + (held[sentence, :ANY_ASPECT] + 3) / 2)
        return cells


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
        self.verdict = nn.ModuleList(_Verdict(width, polarity_count) for _ in range(2))

    def forward(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, words, width) -> the cells of those two rows."""
        padding = ~mask[:, :, None]
        weights = (words @ self.queries.T).masked_fill(padding, FORBIDDEN).softmax(1)
        pooled = weights.transpose(1, 2) @ words
        pairs = self.polarity(pooled) + torch.einsum("baw,awp->bap", pooled, self.pair) + self.bias
        held, implicit = pairs.chunk(2, dim=-1)
        aspects = torch.einsum("baw,kaw->kba", pooled, self.aspects)[..., None]
        unnamed = self.unnamed(words.masked_fill(padding, FORBIDDEN).amax(1))
        of_held, of_implicit = self.verdict
        features, implicit = pooled.mean(1), implicit + aspects[1] + unnamed[:, None]
        return of_held(features, held + aspects[0]), of_implicit(features, implicit)


class OnePass(nn.Module):
    """P(opinion) = P(the span is a target) * P(polarity | span). The aspect is chosen last."""

    def __init__(
        self,
        *,
        input_width: int,
        width: int,
        max_target_words: int,
        aspect_count: int,
        polarity_count: int,
        has_targets: bool,
    ) -> None:
        super().__init__()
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
        mixes |= {name: {1: polarities} for name in state if ".verdict." in name}
        for name, by_axis in mixes.items():
            for axis, mix in by_axis.items():
                state[name] = torch.tensordot(mix, state[name], ([1], [axis])).movedim(0, axis)
        return state

    def forward(
        self,
        vectors: Tensor,
        rows: Tensor,
        gold: Supervision | None = None,
        given: Tensor | None = None,
    ) -> Tensor | tuple[Tensor, ...]:
        """The summed loss, given gold; else the fields of `Logits`.

        `rows` is (batch, words): each word's index in `vectors`, -1 for padding. `given` spans are
        labelled instead of the likely targets.
        """
        words, mask = functional.embedding(rows.clamp(min=0), vectors), rows >= 0
        held, implicit = self.sentence_labels(words, mask)
        targets = self.targets(words, mask)
        if not self.has_targets:
            targets = torch.full_like(targets, FORBIDDEN)
        spans = gold.spans if gold else given
        if spans is None or not (gold or len(spans)):
            spans = _likely_spans(targets)
        slots = torch.cat([implicit, self.span_labels(words, mask, spans, held)])
        if gold is not None:
            return self._loss(torch.cat([held, slots]), targets, gold)
        polarities, pairs, requests = slots[:, ANY_ASPECT], slots[:, :ANY_ASPECT], slots[:, REQUEST]
        return held[:, ANY_ASPECT], targets, spans, polarities, pairs, requests

    def _loss(self, table: Tensor, logits: Tensor, gold: Supervision) -> Tensor:
        false, weights = torch.ones_like(table), torch.ones_like(table)
        false[:, REQUEST], weights[:, REQUEST] = 0, _REQUEST_WEIGHT
        cells, false, weights = table.flatten(), false.flatten(), weights.flatten()
        false[gold.no_requests] = 1
        false[gold.bags[gold.bags >= 0]] = false[gold.doubtful] = 0
        any_true = cells[gold.bags].masked_fill(gold.bags < 0, FORBIDDEN).logsumexp(1)
        loss = functional.softplus(cells) @ (false * weights)
        loss = loss + functional.softplus(-any_true) @ weights[gold.bags[:, 0]]
        loss = loss + _RANKING_WEIGHT * ranking_loss(table, false.view_as(table), gold.bags)
        if not self.has_targets:
            return loss
        sentence, start, end = gold.spans[gold.spans.diff()[:, 1] <= logits.shape[2]].unbind(1)
        truth = torch.zeros_like(logits)
        truth[sentence, start, end - start - 1] = 1
        known = truth.maximum(gold.complete[:, None, None])
        return loss + functional.binary_cross_entropy_with_logits(
            logits, truth, known, reduction="sum"
        )


def ranking_loss(table: Tensor, false: Tensor, bags: Tensor) -> Tensor:
    """Cross-entropy of each known aspect against the false ones of its row and polarity.

    Decoding takes the likeliest aspect, and a yes or no for each teaches that order only slowly.
    """
    row, aspect, polarity = torch.unravel_index(bags[(bags >= 0).sum(1) == 1, 0], table.shape)
    rivals = table.masked_fill(false == 0, FORBIDDEN)[:, :ANY_ASPECT].logsumexp(1)
    losses = functional.softplus(rivals[row, polarity] - table[row, aspect, polarity])
    return losses[aspect < table.shape[1] + ANY_ASPECT].sum()


def _likely_spans(logits: Tensor) -> Tensor:
    """(spans, 3) sentence, start and end: for each first word its best span, if that is likely."""
    best, extra = logits.max(2)
    sentence, start = (best.sigmoid() >= LEAST_TARGET).nonzero().unbind(1)
    return torch.stack([sentence, start, start + extra[sentence, start] + 1], dim=1)

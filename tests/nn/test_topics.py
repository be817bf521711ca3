import math

import pytest
import torch

from spacy_absa.nn.topics import LEAST_LIKENESS, Lines, corrected, match

# Topics and targets are one number wide. The second and the last wording are of aspect 1.
LINES = Lines(
    slopes=torch.tensor([[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [3.0, 0.0]]),
    offsets=torch.tensor([0.5, 0.0, 0.0, -1.0]),
    vectors=torch.tensor([[0.0], [-1.0], [1.0], [0.0]]),
    pulls=torch.tensor([0.0, 5.0, 5.0, 5.0]),
    owners=torch.tensor([0, 1, 2, 1]),
)


def test_an_aspects_odds_are_the_sum_of_its_wordings():
    by_topic = [0.5, math.log(math.e + math.e**2), -1]
    by_target = [0.5, math.log(1 + 1 / math.e), 5 * (1 - LEAST_LIKENESS)]
    logits = match(torch.eye(2), LINES).flatten().tolist()
    assert logits == pytest.approx(by_topic + by_target, abs=1e-5)


def test_a_correction_moves_only_what_is_like_the_mistake():
    mistakes, unlike = torch.tensor([[1.0, 0.0]] * 6), torch.tensor([[0.0, 1.0]])
    lines = corrected(LINES, mistakes, match(mistakes, LINES), torch.tensor([2] * 6))
    assert match(mistakes, lines).argmax(1).tolist() == [2] * 6
    assert torch.allclose(match(unlike, lines), match(unlike, LINES))

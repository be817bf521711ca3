import math

import pytest
import torch

from spacy_absa.nn.topics import Lines, Topics


def test_an_aspects_odds_are_the_sum_of_its_wordings():
    slopes = torch.tensor([[0.0, 0.0], [1.0, 0.0], [0.0, 2.0], [3.0, 0.0]])
    lines = Lines(slopes, torch.tensor([0.5, 0.0, 0.0, -1.0]), torch.tensor([0, 1, 2, 1]))
    logits = Topics.match(torch.eye(2), lines).flatten().tolist()
    first = [0.5, math.log(math.e + math.e**2), 0]
    second = [0.5, math.log(1 + 1 / math.e), 2]
    assert logits == pytest.approx(first + second, abs=1e-5)

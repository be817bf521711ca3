"""A hand-worked table: one row, three aspects, the two cells after them, and two polarities."""

import math

import pytest
import torch

from spacy_absa.nn.one_pass import ranking_loss

ODDS = torch.tensor([[[1, 50], [2, 50], [4, 50], [99, 99], [99, 99]]])


def loss(*bags):
    cells = torch.tensor(bags)
    false = torch.ones(ODDS.numel())
    false[cells[cells >= 0]] = 0
    return ranking_loss(ODDS.log(), false.view_as(ODDS), cells).item()


def test_an_aspect_is_held_against_the_others_of_its_polarity():
    assert loss([2]) == pytest.approx(-math.log(2 / 7))


def test_two_true_aspects_are_no_rivals():
    assert loss([0], [2]) == pytest.approx(-math.log(1 / 5) - math.log(2 / 6))


def test_only_a_known_aspect_is_ranked():
    assert loss([0, 2, 4], [6, -1, -1], [8, -1, -1]) == 0

"""Hand-worked cases. Polarities are 0 and 1; there are three aspects and six words."""

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_absa.decoding.opinions import Logits, decode

NEVER = 1e-9


def logit(chances):
    chances = numpy.clip(numpy.array(chances, dtype=float), NEVER, 1 - NEVER)
    return numpy.log(chances / (1 - chances))


def found(held, implicit=(0, 0), spans=None, aspects=(0.2, 0.4, 0.3), floor=0.25):
    """`spans` maps (start, end) to the chance of a target and those of its polarities."""
    spans = spans or {}
    targets = numpy.zeros((1, 6, 3))
    for (start, end), (chance, _) in spans.items():
        targets[0, start, end - start - 1] = chance
    slots = 1 + len(spans)
    logits = Logits(
        held=logit([held]),
        targets=logit(targets),
        spans=numpy.array([(0, *span) for span in spans], dtype=int).reshape(-1, 3),
        polarities=logit([implicit, *(polarities for _, polarities in spans.values())]),
        pairs=logit(numpy.tile(numpy.array(aspects)[:, None], (slots, 1, 2))),
        requests=numpy.zeros((slots, 2)),
    )
    return {(it.target, it.polarity, it.aspect): it.score for it in decode(logits, floor)}


def near(expected):
    return pytest.approx(expected, abs=1e-3)


def test_doubt_between_aspects_costs_nothing():
    assert found((0.9, 0), spans={(1, 2): (0.9, (0.4, 0))}) == near({((1, 2), 0, 1): 0.9})


def test_a_second_aspect_has_to_be_likelier_than_not():
    opinions = found((0.9, 0), implicit=(0.9, 0), aspects=(0.6, 0.9, 0.45))
    assert opinions == near({(None, 0, 0): 0.9, (None, 0, 1): 0.9})


def test_neighbouring_boundaries_are_one_target():
    spans = {(0, 1): (0.9, (1, 0)), (3, 5): (0.4, (1, 0)), (4, 5): (0.3, (1, 0))}
    assert found((1, 0), spans=spans)[(3, 5), 0, 1] == near(1 - 0.6 * 0.7)
    assert len(found((1, 0), spans=spans)) == 2


def test_doubt_between_named_and_implicit_is_one_opinion():
    opinions = found((0.97, 0), implicit=(0.5, 0), spans={(2, 3): (0.4, (1, 0))})
    assert opinions == near({(None, 0, 1): (0.97 + 0.7) / 2})


def test_a_sure_named_and_a_sure_implicit_opinion_are_two():
    assert len(found((1, 0), implicit=(0.8, 0), spans={(2, 3): (0.9, (1, 0))})) == 2


def test_doubt_about_the_polarity_is_one_opinion():
    assert found((0.6, 0.45), implicit=(0.6, 0.45)) == near({(None, 0, 1): 0.6})


def test_a_second_polarity_has_to_be_likelier_than_not():
    assert found((0.8, 0.5), implicit=(0.8, 0.5)) == near({(None, 0, 1): 0.8})
    both = found((0.9, 0.8), implicit=(0.9, 0.8))
    assert both == near({(None, 0, 1): 0.9, (None, 1, 1): 0.7 / 0.9})


def test_two_statements_keep_both_polarities():
    opinions = found((0.9, 0.8), spans={(0, 1): (0.9, (1, 0)), (4, 5): (0.8, (0, 1))})
    assert opinions == near({((0, 1), 0, 1): 0.9, ((4, 5), 1, 1): 0.7 / 0.9})


chance = st.floats(0, 1)
pair = st.tuples(chance, chance)
places = st.tuples(st.integers(0, 3), st.integers(1, 3)).map(lambda it: (it[0], sum(it)))


@given(pair, pair, st.dictionaries(places, st.tuples(chance, pair), max_size=4), st.floats(0.02, 1))
def test_the_threshold_only_filters(held, implicit, spans, floor):
    everything = found(held, implicit, spans, floor=0.02)
    assert all(0 < score <= 1 for score in everything.values())
    kept = {key: score for key, score in everything.items() if score >= floor}
    assert found(held, implicit, spans, floor=floor) == kept

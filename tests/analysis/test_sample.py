from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from spacy_absa.analysis.sample import draw_sample
from spacy_absa.data.record import Row


def rows(texts):
    return (Row(str(number), {"text": text}) for number, text in enumerate(texts))


def places(sample):
    return [int(row.place) for row in sample.rows]


@given(st.lists(st.integers(0, 900)), st.integers(0, 9))
def test_a_sample_is_seeded_bounded_and_in_order(lengths, seed):
    texts = ["x" * length for length in lengths]
    sample = draw_sample(rows(texts), seed, 2000)
    assert sample == draw_sample(rows(texts), seed, 2000)
    assert sample.total == sum(map(bool, texts))
    assert places(sample) == sorted(set(places(sample)))
    assert [row.record["text"] for row in sample.rows] == [texts[at] for at in places(sample)]
    assert sum(len(row.record["text"]) for row in sample.rows) <= 2000


def test_a_small_input_is_taken_whole_but_for_blanks():
    assert places(draw_sample(rows(["Good", " ", "Bad", ""]))) == [0, 2]


def test_neither_place_nor_length_makes_a_text_likelier():
    texts = ["long " * 80, "short"] * 500
    drawn = [at for seed in range(40) for at in places(draw_sample(rows(texts), seed, 20_000))]
    kinds = Counter((at < 500, at % 2) for at in drawn)
    assert all(0.22 < count / len(drawn) < 0.28 for count in kinds.values())


def test_one_huge_text_does_not_crowd_out_the_rest():
    assert places(draw_sample(rows(["Good", "x" * 2_000_000, "Bad"]))) == [0, 1, 2]

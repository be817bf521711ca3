"""Planted themes of a smart speaker, a product that the corpus has no reviews of."""

from functools import cache

import numpy as np
import pytest

from spacy_absa.insights import themes
from spacy_absa.insights.theme_names import names_of_the_whole
from spacy_absa.insights.theme_words import Voice, describe_themes
from spacy_absa.insights.themes import OVERALL, Gist, find_themes
from spacy_absa.ready.phrases import phrase_vectors


def said(targets, words, aspect):
    return [Gist(target, (each,), aspect) for target in targets for each in words]


PLANTED = {
    "sound": said(["speaker", "sound quality", "volume", "bass"], ["tinny", "rich"], "quality"),
    "price": said(["price", "cost", None], ["too expensive", "a bargain", "overpriced"], "price"),
    "battery": said(["battery", "battery life"], ["drains", "lasts all day"], "performance"),
    "delivery": said(["delivery", "shipping", None], ["arrived late", "next day"], "delivery"),
    "overall": said(["Alexa", "Echo Dot", "product", None], ["love", "recommend"], "overall"),
}
ON_ALEXA = said(["Alexa", "Echo Dot"], ["overpriced"], "price")
GISTS = [gist for gists in PLANTED.values() for gist in gists] + ON_ALEXA


@cache
def _vectors(texts):
    return phrase_vectors(texts)


def embed(texts):
    return _vectors(tuple(texts))


def named(gists):
    numbers, names = find_themes(gists, embed)
    return [None if number is None else names[number] for number in numbers]


def test_planted_themes_are_found_and_named():
    found = dict(zip(GISTS, named(GISTS), strict=True))
    for name, gists in PLANTED.items():
        (given,) = {found[gist] for gist in gists}
        assert name in given
    assert {found[gist] for gist in ON_ALEXA} == {"price"}


def test_the_largest_theme_is_first_and_verdicts_last():
    names = find_themes(GISTS, embed).names
    assert (names[0], names[-1], len(names)) == ("price", OVERALL, len(PLANTED))


def test_opinions_beyond_the_sample_are_placed_alike(monkeypatch):
    monkeypatch.setattr(themes, "_SAMPLE", 300)
    monkeypatch.setattr(themes, "_ROWS_A_PASS", 64)
    assert named(GISTS * 20) == named(GISTS) * 20


def test_what_says_nothing_fits_no_theme():
    vague = [Gist(None, (), "quality"), Gist(None, ("did so",), None), Gist("§", ("😡",), None)]
    assert named(GISTS + vague)[len(GISTS) :] == [None] * len(vague)


@pytest.mark.parametrize(
    ("gists", "expected"),
    [
        ([], []),
        ([Gist("price", ("high",), "price")], [None]),
        ([Gist("price", ("high",), "unheard of")] * 5, ["price"] * 5),
        ([Gist(None, (), None)] * 3, [None] * 3),
        ([Gist(None, ("love it",), OVERALL), Gist(None, (), OVERALL)], [OVERALL] * 2),
    ],
)
def test_next_to_no_opinions(gists, expected):
    assert named(gists) == expected


def test_more_reviews_in_the_same_words_embed_nothing_more():
    def phrases(gists):
        asked = []
        find_themes(gists, lambda texts: asked.extend(texts) or embed(texts))
        return sorted(asked)

    assert phrases(GISTS * 50) == phrases(GISTS * 2)


def test_the_product_is_what_is_judged_whole_or_pointed_at():
    gists = GISTS + said(["kettle", "travel kettle", "lid"], ["leaks"], "quality")
    sentences = ["This kettle leaks at this price.", "The lid of this kettle!", "At this price?"]
    whole = {"alexa", "echo dot", "dot", "product", "kettle", "travel kettle"}
    assert names_of_the_whole(gists, sentences) == whole


def test_a_description_has_the_theme_s_own_words_and_no_brand():
    gists = GISTS + said(["speaker", "bass", "price", "Bose speaker"], ["great"], "quality")
    voices = [Voice(it, None, f"The {it.target or 'thing'} is {it.words[0]}.") for it in gists]
    found = find_themes(gists, embed)
    phrases = [text.split(", ") for text in describe_themes(voices, found, embed)]
    assert {"speaker", "volume", "bass"} <= set(phrases[found.numbers[0]])
    assert not {"great", "alexa", "echo dot", "bose speaker"} & set(np.concatenate(phrases))

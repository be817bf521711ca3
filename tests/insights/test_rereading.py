import random

import numpy as np
import pytest

from spacy_absa.analysis.context import topics_in_context
from spacy_absa.insights import rereading
from spacy_absa.insights.rereading import Quote, reread_doubtful
from spacy_absa.ready.phrases import phrase_vectors
from tests.report.reviews import alike, review, survey_of
from tests.samples import label


def quotes_read(records, certainty=lambda mention: 0.5):
    survey, asked = survey_of(records), []
    certainties = np.array([*map(certainty, survey.mentions)])

    def read(quotes):
        asked.extend(quotes)
        return np.zeros((len(quotes), 1))

    reread_doubtful(survey.mentions, survey.reviews, read, certainties)
    return asked


@pytest.fixture
def five_sentences(monkeypatch):
    monkeypatch.setattr(rereading, "_FEWEST_SENTENCES", 5)


@pytest.mark.usefixtures("five_sentences")
def test_doubtful_complaints_are_read_first():
    records = alike(9, "tea", "quality", "positive", "odd") + alike(
        9, "jam", "price", "negative", "dear"
    )
    records += alike(5, "box", "quality", "negative", "odd")
    asked = quotes_read(records, lambda mention: 0.1 if mention.words == ("odd",) else 0.9)
    assert [quote.sentence[slice(*quote.target_at)] for quote in asked] == ["box"] * 5


@pytest.mark.usefixtures("five_sentences")
def test_the_order_of_the_rows_does_not_decide_what_is_read():
    records = alike(40, "box", "quality", "negative", "odd")
    asked = set(quotes_read(records))
    assert len(asked) == 5
    assert set(quotes_read(random.Random(0).sample(records, 40))) == asked


def test_offsets_count_from_the_sentence():
    opinion = label("box", "quality", "negative", "torn") | {"sentence": {"start": 7, "end": 24}}
    assert quotes_read([review("Hello. The box was torn.", opinion)]) == [
        Quote("The box was torn.", (4, 7), (12, 16), "quality", "negative")
    ]


def test_each_quote_gets_its_own_topic_whatever_their_order():
    text = "The waiter was rude and the prices were high."
    prices = Quote(text, (28, 34), (40, 44), None, "negative")
    waiter = Quote(text, (4, 10), (15, 19), "another model's", "cross")
    late = Quote("My parcel arrived a week late.", None, None, None, None)
    topics = topics_in_context([prices, late, waiter, prices])
    names = phrase_vectors(["price", "delivery", "staff"])
    assert (topics @ names.T).argmax(1).tolist() == [0, 1, 2, 0]

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_absa.text.passages import split_passages
from spacy_absa.text.sentences import split_sentences
from spacy_absa.text.tokenizer import add_review_rules

NLP = add_review_rules(spacy.blank("en"))


def sentences(doc):
    return [" ".join(words.texts) for words in split_sentences(doc)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good food.Bad service,rude staff", ["Good food .", "Bad service , rude staff"]),
        ("tasty.slow though", ["tasty .", "slow though"]),
        ("Tasty<br />Slow delivery", ["Tasty", "Slow delivery"]),
        ('Nice.<br/><a href="x y">Buy</a> &amp; try', ["Nice .", "Buy try"]),
        (
            "food great\nservice slow\r\nparking awful",
            ["food great", "service slow", "parking awful"],
        ),
        (
            "Mr. Lee paid $4.50 at 10:30, e.g. by card",
            ["Mr. Lee paid $ 4.50 at 10:30 , e.g. by card"],
        ),
        ("The fish... well . . . no!! Really?", ["The fish ... well . . . no ! !", "Really ?"]),
        ('He said "go." "Why?" I asked', ['He said " go . "', '" Why ? "', "I asked"]),
        (
            "See www.example.com/a.b or me@example.com",
            ["See www.example.com/a.b or me@example.com"],
        ),
        ("Nice cafe\u0301. 3 < 4 and 5 > 2", ["Nice cafe\u0301 .", "3 < 4 and 5 > 2"]),
        ("", []),
        (" \n ", []),
    ],
)
def test_sentences_and_words(text, expected):
    assert sentences(NLP(text)) == expected


def test_existing_boundaries_are_kept_and_line_breaks_added():
    doc = NLP("one. two three\nfour")
    for token in doc:
        token.is_sent_start = token.text in ("one", "three")
    assert sentences(doc) == ["one . two", "three", "four"]


def test_the_sentencizer_gives_the_doc_the_same_sentences():
    nlp = spacy.blank("en")
    nlp.add_pipe("review_sentencizer")
    assert [sent.text for sent in nlp("Good tea\nbad cake. Fine").sents] == [
        "Good tea\n",
        "bad cake.",
        "Fine",
    ]


@given(st.lists(st.sampled_from(["a", "word", "汤", "😍" * 40, "x" * 99, "a,"]), max_size=400))
def test_every_word_is_in_the_core_of_one_short_passage(words):
    doc = NLP(" ".join(words))
    passages = split_passages(doc)
    assert [p.words.tokens[i] for p in passages for i in p.core] == list(range(len(doc)))
    assert all(sum(len(text[:30].encode()) + 1 for text in p.words.texts) <= 450 for p in passages)

import dataclasses
import json
import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_absa import Opinion
from spacy_absa.doc import storage
from tests.samples import label, summary

NLP = spacy.blank("en")


@pytest.fixture
def doc():
    doc = NLP("We sat down. The crème brûlée was so good! Too slow though.")
    doc._.opinions = [
        Opinion(aspect="service", polarity="negative", opinion_words=[doc[11:13]]),
        Opinion(doc[5:7], "food", "positive", (doc[9:10],), score=0.75),
    ]
    return doc


EXPECTED = [
    label("crème brûlée", "food", "positive", "good"),
    label(None, "service", "negative", "Too slow"),
]


def test_the_default_is_empty():
    assert NLP("Nothing yet.")._.opinions == ()


def test_opinions_come_back_in_text_order_with_their_sentences(doc):
    assert summary(doc) == EXPECTED
    assert [op.sent.text for op in doc._.opinions] == [
        "The crème brûlée was so good!",
        "Too slow though.",
    ]
    assert [op.score for op in doc._.opinions] == [0.75, None]


def test_an_opinion_is_frozen_and_equals_its_stored_copy():
    doc = NLP("Nice view")
    opinion = Opinion(target=doc[1:2])
    doc._.opinions = [opinion]
    assert doc._.opinions == (opinion,)
    assert {opinion} == set(doc._.opinions)
    with pytest.raises(dataclasses.FrozenInstanceError):
        opinion.aspect = "view"


def test_a_span_has_the_targets_and_implicit_sentences_inside_it(doc):
    explicit, implicit = doc._.opinions
    assert doc[5:7]._.opinions == (explicit,)
    assert doc[6:13]._.opinions == ()
    assert doc[11:]._.opinions == (implicit,)


def test_bad_assignments_lose_nothing(doc):
    with pytest.raises(ValueError, match="belong to the Doc"):
        doc._.opinions = [Opinion(target=NLP("Another text")[0:1])]
    with pytest.raises(TypeError, match="Opinion objects"):
        doc._.opinions = [{"target": None}]
    with pytest.raises(TypeError, match="Spans"):
        Opinion(target="view")
    assert summary(doc) == EXPECTED


def test_an_opinion_as_in_the_opinions_format():
    doc = NLP("Fine. Rude 😠 staff")
    doc._.opinions = [Opinion(doc[4:], "service", "negative", [doc[2:3]], score=0.5, request=False)]
    assert doc._.opinions[0].to_dict() == {
        "target": {"start": 13, "end": 18, "text": "staff"},
        "aspect": "service",
        "polarity": "negative",
        "opinion_words": [{"start": 6, "end": 10, "text": "Rude"}],
        "request": False,
        "sentence": {"start": 6, "end": 18},
        "score": 0.5,
    }


def test_spacys_json_holds_the_opinions_and_gives_them_back(doc):
    written = json.loads(json.dumps(doc.to_json(underscore=["opinions"])))
    assert written["_"]["opinions"] == [op.to_dict() for op in doc._.opinions] != []
    assert Doc(NLP.vocab).from_json(written)._.opinions == doc._.opinions


def through_docbin(doc):
    saved = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    return next(DocBin().from_bytes(saved).get_docs(NLP.vocab))


COPIES = {
    "bytes": lambda doc: Doc(NLP.vocab).from_bytes(doc.to_bytes()),
    "docbin": through_docbin,
    "pickle": lambda doc: pickle.loads(pickle.dumps(doc)),
    "copy": lambda doc: doc.copy(),
    "json": lambda doc: Doc(NLP.vocab).from_json(doc.to_json(underscore=[storage.OPINIONS])),
}


@pytest.mark.parametrize("way", COPIES)
def test_copies_have_equal_opinions(doc, way):
    assert COPIES[way](doc)._.opinions == doc._.opinions


def test_joined_docs_keep_their_opinions(doc):
    joined = Doc.from_docs([NLP("First."), doc, doc])
    assert summary(joined) == EXPECTED * 2
    assert [op.target.start for op in joined._.opinions if op.target] == [7, 7 + len(doc)]


def test_a_sentence_cut_out_has_only_its_own_opinions(doc):
    assert summary(doc[4:11].as_doc(copy_user_data=True)) == EXPECTED[:1]
    assert summary(doc[11:].as_doc(copy_user_data=True)) == EXPECTED[1:]
    assert summary(doc[:4].as_doc(copy_user_data=True)) == []


@pytest.mark.parametrize(("start", "end"), [(0, 2), (5, 7), (2, 5)])
def test_merging_tokens_keeps_the_opinions(doc, start, end):
    before = doc._.opinions
    expected = [hash(opinion) for opinion in before]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start:end])
    assert [hash(opinion) for opinion in doc._.opinions] == expected
    assert summary(doc) == EXPECTED


@given(st.text("ab é😍.!\n\t<>", min_size=1, max_size=40), st.data())
def test_any_spans_survive_storage(text, data):
    doc = NLP(text)
    spans = st.lists(st.integers(0, len(doc)), min_size=2, max_size=2, unique=True).map(
        lambda ends: doc[min(ends) : max(ends)]
    )
    opinions = data.draw(
        st.lists(st.builds(Opinion, target=spans, opinion_words=st.lists(spans, max_size=2)))
    )
    doc._.opinions = opinions
    assert sorted(map(hash, through_docbin(doc)._.opinions)) == sorted(map(hash, opinions))

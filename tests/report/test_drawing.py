from html import unescape
from xml.etree import ElementTree

import pytest
import spacy

import spacy_absa
from spacy_absa import Opinion

nlp = spacy.blank("en")


def drawings(html):
    return ElementTree.fromstring(f"<page>{html}</page>").findall("div")


def text(element):
    return "".join(element.itertext())


def test_spans_are_marked_and_opinions_listed():
    doc = nlp("Great crème brûlée. Never again.")
    doc._.opinions = [
        Opinion(doc[1:3], "food", "positive", [doc[0:1]], score=0.987),
        Opinion(None, "overall", "negative", sent=doc[4:]),
    ]
    html = spacy_absa.render(doc)
    (drawing,) = drawings(html)
    assert text(drawing.find("p")) == doc.text
    assert [(mark.text, mark.get("class")) for mark in drawing.findall("p/mark")] == [
        ("Great", "words positive"),
        ("crème brûlée", "target positive"),
    ]
    assert [*map(text, drawing.iter("li"))] == [
        "crème brûlée · food · + positive · Great · 0.99",
        "(implicit) · overall · − negative · in “Never again.”",
    ]
    assert html.isascii()
    assert html._repr_html_() == html


def test_text_and_labels_stay_text():
    doc = nlp("<script>alert(1)</script> & {0}")
    doc._.opinions = [Opinion(doc[:2], '"><img>', "<b>", [doc[-1:]])]
    (drawing,) = drawings(html := spacy_absa.render(doc))
    assert {element.tag for element in drawing.iter()} == {"div", "p", "mark", "ul", "li"}
    assert text(drawing.find("p")) == doc.text
    assert '"><img> · <b>' in unescape(html)


def test_several_docs():
    found = drawings(spacy_absa.render(nlp.pipe(["One.", ""])))
    assert [*map(text, found)] == ["One.No opinions", "No opinions"]


@pytest.mark.parametrize("value", ["Great food.", "", nlp("Great food.")[:2], None])
def test_anything_else_names_the_fix(value):
    with pytest.raises(TypeError, match=f"such as nlp.text., not {type(value).__name__}"):
        spacy_absa.render(value)

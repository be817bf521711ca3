from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from spacy_absa.report.marking import Mark, mark_spans


class Characters(HTMLParser):
    """Each character of a page, with the classes of the element around it."""

    def __init__(self, html):
        super().__init__()
        self.found, self.classes = [], set()
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attrs):
        assert tag == "mark"
        self.classes = set(dict(attrs)["class"].split())

    def handle_endtag(self, tag):
        self.classes = set()

    def handle_data(self, data):
        self.found += [(character, self.classes) for character in data]


def test_an_overlap_has_both_classes_and_titles():
    html = mark_spans("a<b>c", [Mark(0, 3, "x", '"one"'), Mark(2, 4, "y", "two")])
    assert html == (
        '<mark class="x" title="&#34;one&#34;">a&lt;</mark>'
        '<mark class="x y" title="&#34;one&#34;; two">b</mark>'
        '<mark class="y" title="two">&gt;</mark>c'
    )


@given(
    st.text("ab <>&\"'😍/", max_size=12),
    st.lists(st.builds(Mark, st.integers(-2, 14), st.integers(-2, 14), st.sampled_from("xyz"))),
)
def test_each_character_keeps_the_kinds_that_cover_it(text, marks):
    assert Characters(mark_spans(text, marks)).found == [
        (character, {mark.kind for mark in marks if mark.start <= i < mark.end})
        for i, character in enumerate(text)
    ]

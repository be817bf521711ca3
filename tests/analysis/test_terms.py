import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_absa.analysis.terms import TermFinder


@pytest.mark.parametrize(
    ("terms", "text", "found"),
    [
        (["tea"], "TEA, steak, teas, tea's tea-pot ❤️Tea", ["TEA", "tea", "tea", "Tea"]),
        (["battery life", "life"], "Battery\xa0 life", ["Battery\xa0 life", "life"]),
        (["C", "C++", "C#"], "c++, C# or C. Not C++11x", ["c++", "C#", "C", "C"]),
        (["wi-fi", "Sam's"], "Sam’s Wi‑Fi, no wifi", ["Sam’s", "Wi‑Fi"]),
        ([".NET", "$5"], "ASP.NET or .net for $5, not $50", [".net", "$5"]),
        (["café", "straße"], "İ CAFE\u0301 STRASSE cafe", ["CAFE\u0301", "STRASSE"]),
        (["电池", "iPhone"], "iPhone电池很好", ["iPhone", "电池"]),
        (["อาหาร", "ဘက်ထရီ"], "อาหารอร่อย ဖုန်းဘက်ထရီကောင်းတယ်", ["อาหาร", "ဘက်ထရီ"]),
    ],
)
def test_mentions(terms, text, found):
    assert [span["text"] for span in TermFinder(terms).mentions(text)] == found


@given(
    st.lists(st.from_regex(r"[ab.-]([ab.-]| [ab]){0,2}", fullmatch=True), max_size=4),
    st.from_regex(r"([abAB.-] ?){0,25}", fullmatch=True),
)
def test_they_are_those_of_a_search_for_each_term(terms, text):
    places = {
        found.span(1)
        for term in terms
        for found in re.finditer(rf"(?<!\w)(?=({re.escape(term)})(?!\w))", text, re.IGNORECASE)
    }
    assert TermFinder(terms).mentions(text) == [
        {"start": start, "end": end, "text": text[start:end]} for start, end in sorted(places)
    ]

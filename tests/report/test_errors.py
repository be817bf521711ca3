import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_absa.data.record import Row
from spacy_absa.insights.mistakes import find_mistakes
from spacy_absa.report.errors_page import write_errors_page
from tests.formats.exports import at

TEXT = "Hot green tea. Old tea."
GREEN_TEA, TEA, OTHER_TEA = at(TEXT, "green tea"), at(TEXT, "tea"), at(TEXT, "tea", 15)
FIRST, SECOND = {"start": 0, "end": 14}, {"start": 15, "end": 23}


def op(target, aspect="drink", polarity="positive", **rest):
    return {"target": target, "aspect": aspect, "polarity": polarity, **rest}


def mistakes_in(gold, predicted, text=TEXT):
    return find_mistakes("tasd", [(Row("line 1", {"text": text}), gold, predicted)])


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ([op(TEA)], [op(TEA)], []),
        ([op("green tea")], [op(TEA, "food")], ["wrong boundary"]),
        ([op(TEA)], [op(TEA, "food", "negative")], ["wrong aspect"]),
        ([op(TEA)], [op(OTHER_TEA)], ["missed", "spurious"]),
        ([op(TEA)], [op(None)], ["missed", "spurious"]),
        ([op(TEA), op(OTHER_TEA)], [op(TEA)], ["missed"]),
        ([op(TEA)], [op(GREEN_TEA, "food"), op(TEA, polarity="x")], ["spurious", "wrong polarity"]),
        ([op(None)], [op(None, polarity="negative", sentence=FIRST)], ["wrong polarity"]),
        ([op(None, sentence=FIRST)], [op(None, "food", sentence=SECOND)], ["missed", "spurious"]),
    ],
)
def test_kinds(gold, predicted, kinds):
    by_kind = mistakes_in(gold, predicted).by_kind
    assert [kind for kind, cases in by_kind.items() for _ in cases] == kinds


labels = st.lists(
    st.builds(
        op,
        st.sampled_from([GREEN_TEA, TEA, OTHER_TEA, None]),
        st.sampled_from("ab"),
        st.sampled_from("xy"),
    ),
    max_size=4,
)


@given(labels, labels)
def test_each_label_is_a_hit_or_in_one_mistake(gold, predicted):
    mistakes = mistakes_in(gold, predicted)
    cases = [case for cases in mistakes.by_kind.values() for case in cases]
    assert mistakes.tally.hits + sum(case.gold is not None for case in cases) == len(gold)
    assert mistakes.tally.hits + sum(case.predicted is not None for case in cases) == len(predicted)


def test_the_page_keeps_markup_as_text_and_shows_the_mistake_in_a_long_review(tmp_path):
    text = "filler " * 1_000 + "<script>tea</script>"
    mistakes = mistakes_in([op(at(text, "<script>tea"), "<img>")], [], text)
    write_errors_page(mistakes, "<model>", Path("<gold>.jsonl"), tmp_path / "errors.html")
    page = (tmp_path / "errors.html").read_text("utf-8")
    assert '<mark class="target">&lt;script&gt;tea</mark>&lt;/script&gt;' in page
    assert not [tag for tag in ("<script", "<img", "<model", "<gold") if tag in page]
    assert page.count("filler") < 30


def test_the_page_leads_with_the_commonest_mistake_and_scores_only_predictions(tmp_path):
    texts = [([op(TEA, score=0.11)], [op(TEA, "food", score=0.77)])] * 2
    texts += [([op(TEA)], [op(GREEN_TEA, "price")]), ([op(TEA)], []), ([op(TEA)], [op(GREEN_TEA)])]
    texts += [([op(TEA, "food")], [op(TEA)])]
    mistakes = find_mistakes("tasd", [(Row("line 1", {"text": TEXT}), *each) for each in texts])
    write_errors_page(mistakes, "model", Path("gold.jsonl"), tmp_path / "errors.html")
    page = (tmp_path / "errors.html").read_text("utf-8")
    assert "The commonest mistake is <b>wrong aspect</b>: 3 of 6." in page
    kinds = re.findall('<section id="(.*?)"', page)
    assert kinds[:3] == ["wrong-aspect", "wrong-boundary", "missed"]
    assert re.findall("<tr><td>(.*?)</td><td>(.*?)</td><td>(.*?)<", page) == [
        ("drink", "food", "2"),
        ("drink", "price", "1"),
        ("food", "drink", "1"),
    ]
    assert re.findall(r"score (0\.\d+)", page) == ["0.77", "0.77"]

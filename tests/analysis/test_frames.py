import pandas
import pytest
import spacy

from spacy_absa import analyze_frame
from spacy_absa.errors import UsageError
from tests.samples import TEXTS


@pytest.fixture(scope="module")
def tiny(tiny_model):
    return spacy.load(tiny_model)


def test_every_row_keeps_its_index_and_columns(tiny):
    texts = [TEXTS[0], None, "", float("nan"), ["a list"], TEXTS[0], pandas.NA]
    index = pandas.MultiIndex.from_arrays([list("zzyxwza"), [1] * 7], names=["shop", "day"])
    frame = pandas.DataFrame({"score": [2**60 + n for n in range(7)], 3: texts}, index)
    before = frame.copy()
    found = analyze_frame(frame, 3, model=tiny)
    pandas.testing.assert_frame_equal(frame, before)
    pandas.testing.assert_frame_equal(found[["score", 3]], frame.iloc[[0, 0, 1, 2, 3, 4, 5, 5, 6]])
    assert " ".join(found["status"]) == "opinion opinion none none none error opinion opinion none"
    assert found["error"].dropna().tolist() == ["the cell holds a list, not a text"]
    for row, op in zip(found.head(2).itertuples(), tiny(TEXTS[0])._.opinions, strict=True):
        assert (row.aspect, row.polarity, row.opinion_score) == (op.aspect, op.polarity, op.score)
        assert (row.sentence, row.opinion_words) == (op.sent.text, (*map(str, op.opinion_words),))
    first = found.iloc[0]
    assert TEXTS[0][first["target_start"] : first["target_end"]] == first["target"] == "fish curry"


def test_no_rows_give_the_same_columns(tiny_model, tiny):
    frame = pandas.DataFrame({"review": TEXTS[:1]})
    empty = analyze_frame(frame[:0], "review", model=tiny)
    assert empty.dtypes.equals(analyze_frame(frame, "review", model=tiny_model).dtypes)
    assert empty.empty


def test_questions(ready):
    asked = ["What should we change?", "What did you like most?", None]
    frame = pandas.DataFrame({"answer": "The parking", "asked": asked})
    by_row = analyze_frame(frame, "answer", model=ready, question_column="asked")
    assert by_row["polarity"].tolist()[:2] == ["negative", "positive"]
    for_all = analyze_frame(frame, "answer", model=ready, question=asked[0])
    assert for_all["polarity"].tolist() == ["negative"] * 3


@pytest.mark.parametrize(
    ("column", "options", "saying"),
    [
        ("Review", {}, "exactly one of the columns"),
        ("twice", {}, "exactly one of the columns"),
        ("review", {"question": "Why?", "question_column": "review"}, "not both"),
        ("review", {"threshold": 0.5}, "loaded already"),
    ],
)
def test_mistakes(tiny, column, options, saying):
    frame = pandas.DataFrame([["a", "b", "c"]], columns=["review", "twice", "twice"])
    with pytest.raises(UsageError, match=saying):
        analyze_frame(frame, column, model=tiny, **options)

"""Records with `mentions`, in every format."""

import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_absa.data.record import placed
from spacy_absa.formats import read_labelled, read_texts, write_records
from spacy_absa.formats.annotation import label_studio_tasks
from tests.formats.exports import write_json
from tests.formats.tables.reading import as_csv
from tests.samples import write_jsonl

TEXT = "Bad tea. We had tea, NULL and =cake."
FIRST, SECOND = placed(TEXT, 4, 7), placed(TEXT, 16, 19)
SPANS = [placed(TEXT, 0, 7), FIRST, SECOND, placed(TEXT, 21, 25), placed(TEXT, 30, 35)]
BAD = {"target": FIRST, "aspect": "food", "polarity": "negative"}
RECORD = {"text": TEXT, "opinions": [BAD], "mentions": [FIRST, SECOND]}


def read(path):
    return [row.record for row in read_labelled(path)]


@st.composite
def records(draw):
    mentions = [span for span in SPANS if draw(st.booleans())]
    opinions = [
        {"target": span, "aspect": "food", "polarity": polarity}
        for span in mentions
        for polarity in ["positive", "negative"][: draw(st.integers(0, 2))]
    ]
    own = {"meta": {"mentions": "@tea", "mention_offsets": "[4, 7]"}}
    record = {"text": TEXT + draw(st.sampled_from(["", " Yes" * 1300])), **own}
    results = [{"opinions": opinions, "mentions": mentions}] * 3 + [{"opinions": []}]
    return record | draw(st.sampled_from([*results, {"error": "row 1: no"}, {"mentions": SPANS}]))


@pytest.mark.parametrize("kind", ["jsonl", "json", "csv", "xlsx", "parquet", "spacy"])
@settings(max_examples=12)
@given(written=st.lists(records(), min_size=1, max_size=4))
def test_they_read_back(tmp_path_factory, kind, written):
    path = tmp_path_factory.mktemp("mentions") / f"a.{kind}"
    write_records(written, path)
    assert read(path) == written


def test_they_come_back_from_label_studio(tmp_path):
    label_studio_tasks.write([RECORD], tmp_path / "tasks.json", {"food"}, {"negative"})
    (task,) = json.loads((tmp_path / "tasks.json").read_text("utf-8"))
    accepted = [{"data": task["data"], "annotations": task["predictions"]}]
    (record,) = read(write_json(tmp_path / "export.json", accepted))
    assert (record["mentions"], len(record["opinions"])) == ([FIRST, SECOND], 1)


@pytest.fixture
def corrected(tmp_path):
    """Reads RECORD's sheet, with cells of its opinion's row and its mention's row typed over."""

    def corrected(first, second, last_column="sheet_version"):
        write_records([RECORD], tmp_path / "a.csv")
        with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as stream:
            opinion, mention = csv.DictReader(stream)
        assert (opinion["status"], mention["status"]) == ("opinion", "mention")
        assert (mention["target"], mention["polarity"]) == ("tea", "")
        rows = [opinion, (opinion | first).values(), (mention | second).values()]
        width = list(opinion).index(last_column) + 1
        (tmp_path / "b.csv").write_text(as_csv([list(row)[:width] for row in rows]), newline="")
        (record,) = read(tmp_path / "b.csv")
        return record

    return corrected


def test_a_mention_becomes_an_opinion_only_with_a_label(corrected):
    assert corrected({}, {"status": "none"}) == corrected({}, {"status": ""}) == RECORD
    praised = {"target": SECOND, "polarity": "positive"}
    assert corrected({}, {"polarity": "positive"}) == RECORD | {"opinions": [BAD, praised]}


def test_an_opinion_becomes_a_mention(corrected):
    assert corrected({"status": "mention"}, {}) == RECORD | {"opinions": []}


def test_a_text_may_be_left_out_of_training(corrected):
    left_out = {"status": "unlabelled"}
    assert corrected(left_out, left_out) == {"text": TEXT, "mentions": [FIRST, SECOND]}


def test_a_sheet_without_its_offsets_gains_no_opinion(corrected):
    assert len(corrected({}, {}, last_column="request")["opinions"]) == 1


@pytest.mark.parametrize(
    "own", [["@tea"], [], 3, "tea", None, [{"start": 4, "end": 7}], [FIRST | {"label": "FOOD"}]]
)
def test_a_users_own_key_stays_hers(tmp_path, own):
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": TEXT, "mentions": own, "opinions": [BAD]}])
    assert read(path) == [{"text": TEXT, "meta": {"mentions": own}, "opinions": [BAD]}]
    assert next(read_texts(path)).record == {"text": TEXT, "meta": {"mentions": own}}


def test_a_users_own_columns_stay_hers(tmp_path):
    own = {"mentions": "2", "mention_offsets": "[4, 7]"}
    stored = {"text_number": 1, "text": TEXT, "status": "none", **own, "sheet_version": 2}
    typed = {"text": TEXT, "target": "Bad tea", "status": "mention", **own}
    (tmp_path / "stored.csv").write_text(as_csv([stored, stored.values()]), newline="")
    (tmp_path / "typed.csv").write_text(as_csv([typed, typed.values()]), newline="")
    assert read(tmp_path / "stored.csv") == [{"text": TEXT, "meta": own, "opinions": []}]
    assert read(tmp_path / "typed.csv") == [
        {"text": TEXT, "meta": {"status": "mention", **own}, "opinions": [{"target": "Bad tea"}]}
    ]


def test_analysing_again_drops_the_earlier_ones(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [RECORD, RECORD | {"opinions": [], "mentions": []}])
    assert [row.record for row in read_texts(path)] == [{"text": TEXT}] * 2

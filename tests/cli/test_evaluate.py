"""The tiny model knows the samples by heart, so its mistakes are the changes to the gold."""

import json
import re

import pytest

from tests.samples import SAMPLES, label, write_jsonl

CURRY, BREAD, DEAR, MONDAY, WAITER = (record["text"] for record in SAMPLES)
CHANGED = [
    {
        "text": CURRY,
        "opinions": [label("curry", "food", "positive"), label("fish curry", "price", "negative")],
    },
    {
        "text": BREAD,
        "opinions": [label("bread", "FOOD", "positive"), label("rice", "grain", "negative")],
    },
    {"text": DEAR, "opinions": []},
    {"text": MONDAY, "opinions": [label("Monday", "service", "positive")]},
    {"text": "Not labelled."},
    {"text": WAITER, "opinions": [label("waiter", "service", "positive")]},
]


def test_tables_and_the_error_page(run, tiny_model, tmp_path):
    gold, page = write_jsonl(tmp_path / "gold.jsonl", CHANGED), tmp_path / "errors.html"
    result = run("evaluate", tiny_model, gold, "--errors", page)
    tasks, aspects, polarities = (
        [line.split() for line in table.splitlines()[1:]] for table in result.stdout.split("\n\n")
    )
    assert tasks[0] == ["tasd", "33.3", "33.3", "33.3"]
    assert aspects == [
        ["food", "0.0", "0.0", "0.0", "2", "3"],
        ["service", "100.0", "50.0", "66.7", "2", "1"],
        ["grain", "0.0", "0.0", "0.0", "1", "0"],
        ["price", "50.0", "100.0", "66.7", "1", "2"],
    ]
    assert polarities == [
        ["positive", "50.0", "25.0", "33.3", "4", "2"],
        ["negative", "25.0", "50.0", "33.3", "2", "4"],
    ]
    assert "does not have, which count as missed: grain\n" in result.stderr
    sections = re.findall(r'<section id="(.*?)">(.*?)</section>', page.read_text("utf-8"), re.S)
    assert {kind: re.findall(r'"row">(.*?)<', rows) for kind, rows in sections} == {
        "missed": ["line 4"],
        "spurious": ["line 3"],
        "wrong-boundary": ["line 1"],
        "wrong-aspect": ["line 2"],
        "wrong-polarity": ["line 2"],
    }


def test_a_target_twice_in_the_gold_is_one_hit_and_one_miss(run, tiny_model, tmp_path):
    gold = tmp_path / "gold.csv"
    gold.write_text("text,target,aspect,polarity\n" + f"{WAITER},waiter,service,POS\n" * 2)
    scores = json.loads(run("evaluate", tiny_model, gold, "--json").stdout)
    assert (scores["tasd_p"], scores["tasd_r"], scores["towe_f"]) == (1, 0.5, None)


@pytest.mark.parametrize(
    ("name", "message"), [("errors.csv", "must end in .html"), ("samples.jsonl", "also the input")]
)
def test_the_page_is_refused_before_the_model_loads(fail, samples_file, tmp_path, name, message):
    fail("evaluate", "no-model", samples_file, "--errors", tmp_path / name, saying=message)

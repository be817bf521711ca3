"""The tutorial's commands run, and its corrections give a better model."""

import csv
import json
import re

import pytest
import yaml
from typer.testing import CliRunner

from spacy_absa.cli import app
from spacy_absa.formats import read_labelled
from spacy_absa.formats.aspects import read_aspects
from tests.samples import ROOT
from tests.test_docs import blocks, run_commands

PAGE = "docs/tutorial.md"
ASPECTS = ROOT / "examples/aspects.yaml"
CORRECTED = ROOT / "examples/corrected.csv"
HELD_OUT = ROOT / "examples/held-out.csv"


def records(path):
    return [row.record for row in read_labelled(path)]


def aspects(path):
    return {label["aspect"] for record in records(path) for label in record["opinions"]}


def sentences(path):
    return {part for record in records(path) for part in re.split(r"(?<=[.?!]) ", record["text"])}


def held_out_scores(model):
    result = CliRunner().invoke(app, ["evaluate", str(model), str(HELD_OUT), "--json"])
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The folder in which every command of the page has run."""
    folder = tmp_path_factory.mktemp("tutorial")
    (folder / "examples").symlink_to(ROOT / "examples")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run_commands("".join(blocks(PAGE, "sh")))
    return folder


def test_the_sheets_are_what_the_page_says():
    with (ROOT / "examples/reviews.csv").open(encoding="utf-8", newline="") as file:
        reviews = {row["id"]: row["review"] for row in csv.DictReader(file)}
    for record in records(CORRECTED) + records(HELD_OUT):
        assert record["text"] == reviews[record["id"]]
    assert [record["id"] for record in records(HELD_OUT)] == list(reviews)[4::5]
    assert not sentences(CORRECTED) & sentences(HELD_OUT)

    shown = blocks(PAGE, "yaml")[1]
    assert ASPECTS.read_text("utf-8").endswith(shown)
    assert aspects(CORRECTED) == aspects(HELD_OUT) == set(yaml.safe_load(shown))


def test_the_first_report_needs_no_training(finished):
    proposed = read_aspects(finished / "proposed.yaml")
    assert 8 <= len(proposed) <= 20
    assert {"price", "overall"} <= {aspect.name for aspect in proposed}
    assert aspects(finished / "opinions.jsonl") - {"other"} == aspects(CORRECTED)
    assert "handling" in (finished / "report.html").read_text("utf-8")


def test_the_new_model_beats_the_ready_one(finished):
    ready, new = held_out_scores("ready"), held_out_scores(finished / "shop/model-best")
    assert new["tasd_f"] > ready["tasd_f"] + 0.4
    # The ready model cannot know the categories. Without them, the new one must still keep up.
    assert new["tsd_f"] > ready["tsd_f"] - 0.08


def test_the_results_are_in_the_shop_s_categories(finished):
    assert aspects(finished / "trained.jsonl") - {"other"} == aspects(CORRECTED)
    assert "handling" in (finished / "trained.html").read_text("utf-8")
    assert "Wrong aspect" in (finished / "errors.html").read_text("utf-8")
    following = {record["text"] for record in records(finished / "next.csv")}
    assert len(following - {record["text"] for record in records(CORRECTED)}) == 30

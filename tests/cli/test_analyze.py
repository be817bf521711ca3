import json
import shutil

import pytest
import spacy
from typer.main import get_command

from spacy_absa.cli import app
from spacy_absa.errors import UsageError
from spacy_absa.formats import read_labelled
from spacy_absa.pipeline.detector import TASDDetector
from tests.samples import TEXTS, parse_jsonl, write_jsonl


def test_each_row_gets_one_result_in_order(run, tiny_model, tmp_path):
    rows = [
        {"id": "007", "text": TEXTS[4], "meta": {"stars": 5}, "shop": "Leeds"},
        {"id": 1234567890123456789, "text": ""},
        {"text": None},
        {"id": "007", "text": TEXTS[4], "opinions": [{"aspect": "stale"}]},
    ]
    result = run("analyze", write_jsonl(tmp_path / "in.jsonl", rows), "--model", tiny_model)
    first, empty, null, repeat = parse_jsonl(result.stdout)
    assert first["opinions"] == repeat["opinions"]
    assert 0.5 < first["opinions"][0].pop("score") <= 1
    assert first == {
        "id": "007",
        "text": "Our waiter was lovely!",
        "meta": {"stars": 5, "shop": "Leeds"},
        "opinions": [
            {
                "target": {"start": 4, "end": 10, "text": "waiter"},
                "aspect": "service",
                "polarity": "positive",
                "opinion_words": [{"start": 15, "end": 21, "text": "lovely"}],
                "sentence": {"start": 0, "end": 22},
            }
        ],
    }
    assert empty == {"id": 1234567890123456789, "text": "", "opinions": []}
    assert null == {"text": "", "opinions": []}
    assert result.stderr == "Found 2 opinions in 4 texts.\n"


@pytest.mark.parametrize("name", ["out.jsonl", "out.spacy"])
def test_a_text_file_becomes_training_data(run, tiny_model, tmp_path, name):
    source = tmp_path / "in.txt"
    source.write_bytes("\r\n".join([TEXTS[0], "", TEXTS[2]]).encode("utf-8-sig"))
    assert run("analyze", source, "--model", tiny_model, "-o", tmp_path / name).stdout == ""
    records = [row.record for row in read_labelled(tmp_path / name)]
    assert [(each["text"], len(each["opinions"])) for each in records] == [
        (TEXTS[0], 2),
        ("", 0),
        (TEXTS[2], 1),
    ]
    assert json.loads(run("evaluate", tiny_model, tmp_path / name, "--json").stdout)["quad_f"] == 1


def test_standard_input_and_named_columns(run, tiny_model):
    line = json.dumps({"Review": TEXTS[2], "key": "k", "text": "a title"})
    result = run(
        "analyze",
        "-",
        "--model",
        tiny_model,
        "--text-column",
        "review",
        "--id-column",
        "key",
        stdin=line,
    )
    (record,) = parse_jsonl(result.stdout)
    assert (record["id"], record["text"], record["meta"]) == ("k", TEXTS[2], {"text": "a title"})


@pytest.mark.parametrize(
    ("line", "cause", "kept"),
    [
        (json.dumps({"text": "a " * 500_001}), "the text has 1,000,002 characters", "a a a"),
        ('{"text": "cut off', "not valid JSON", "cut off"),
        ('{"text": "half \\ud83d"}', "character 5 is half of an emoji", "half \\ud83d"),
    ],
    ids=["long", "malformed", "surrogate"],
)
def test_a_bad_row_keeps_its_place(run, tiny_model, tmp_path, line, cause, kept):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    good = json.dumps({"text": TEXTS[2]})
    source.write_text(f"{good}\n{line}\n{good}\n")
    said = run("analyze", source, "--model", tiny_model, "-o", output).stderr
    assert "Found 2 opinions in 2 texts.\nWarning: 1 row could not be analysed." in said
    assert f"in.jsonl, line 2: {cause}" in said
    before, bad, after = parse_jsonl(output.read_text())
    assert before == after
    assert cause in bad["error"]
    assert "opinions" not in bad
    assert kept in json.dumps(bad)


@pytest.fixture
def failing_on_soup(monkeypatch):
    """Makes the detector raise the given error for any batch that mentions soup."""
    predict = TASDDetector.predict

    def patch(error):
        def failing(self, docs):
            if any("soup" in doc.text for doc in docs):
                raise error
            return predict(self, docs)

        monkeypatch.setattr(TASDDetector, "predict", failing)

    return patch


def test_an_unexpected_error_marks_its_row_alone(run, tiny_model, tmp_path, failing_on_soup):
    failing_on_soup(IndexError("out of\nrange"))
    source = tmp_path / "in.txt"
    source.write_text("\n".join(["soup", *TEXTS, "more soup", *TEXTS]))
    records = parse_jsonl(run("analyze", source, "--model", tiny_model).stdout)
    counts = [len(record["opinions"]) if "opinions" in record else None for record in records]
    assert counts == [None, 2, 2, 1, 0, 1] * 2
    assert records[6] == {
        "text": "more soup",
        "error": "line 7: the model failed on this text (IndexError: out of range)",
    }


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (Exception("broken"), "line 1: the model failed on this text (Exception: broken)"),
        (UsageError("Add a detector."), "Error: Add a detector."),
    ],
)
def test_a_run_that_analyses_nothing_fails_and_keeps_the_earlier_output(
    fail, tiny_model, tmp_path, failing_on_soup, error, message
):
    failing_on_soup(error)
    source, output = tmp_path / "in.txt", tmp_path / "out.jsonl"
    source.write_text("soup\nmore soup\n")
    output.write_text("earlier")
    result = fail("analyze", source, "--model", tiny_model, "-o", output, saying=message)
    assert "--resume" not in result.stderr
    assert output.read_text() == "earlier"
    assert set(tmp_path.iterdir()) == {source, output}


def test_a_table_is_described_once_and_comes_back_as_a_sheet(run, tiny_model, tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text(f"id;Review;stars\n007;{TEXTS[0]};4\n008;;1\n")
    said = run("analyze", source, "--model", tiny_model, "-o", output).stderr
    assert said.count("'Review'") == 1
    records = [row.record for row in read_labelled(output)]
    assert [(each["id"], len(each["opinions"])) for each in records] == [("007", 2), ("008", 0)]


def test_a_text_in_another_language_is_marked(run, fail, tiny_model, tmp_path):
    german, source = (
        "Das Essen war leider kalt und die Bedienung sehr unfreundlich.",
        tmp_path / "in.txt",
    )
    source.write_text("\n".join([*TEXTS * 6, german]))
    records = parse_jsonl(run("analyze", source, "--model", tiny_model).stdout)
    assert ["opinions" in record for record in records] == [True] * 30 + [False]
    assert "German" in records[-1]["error"]
    source.write_text(german)
    fail("analyze", source, "--model", tiny_model, saying="use --model multilingual")


def test_questions_reach_the_model_and_the_sheet(run, tiny_model, tmp_path, monkeypatch):
    seen, predict = [], TASDDetector.predict

    def watched(self, docs):
        seen.extend((doc._.question, doc.text) for doc in docs)
        return predict(self, docs)

    monkeypatch.setattr(TASDDetector, "predict", watched)
    source, output = tmp_path / "in.csv", tmp_path / "out.xlsx"
    source.write_text("pros;cons\ntea;soup\nrice;bread\n")
    columns = ["--text-column", "pros", "--text-column", "cons"]
    run("analyze", source, "--model", tiny_model, *columns, "-o", output)
    assert seen == [("pros", "tea"), ("cons", "soup"), ("pros", "rice"), ("cons", "bread")]
    assert [(row.record["question"], row.record["text"]) for row in read_labelled(output)] == seen


def test_an_earlier_output_is_kept_and_a_read_only_one_stops_the_run(
    run, fail, tiny_model, tmp_path
):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.xlsx"
    write_jsonl(source, [{"text": TEXTS[0], "n": 10**400}])
    output.write_text("corrected")
    said = run("analyze", source, "--model", tiny_model, "-o", output).stderr
    (kept,) = set(tmp_path.iterdir()) - {source, output}
    assert kept.name in said
    assert kept.read_text() == "corrected"
    output.chmod(0o444)
    fail("analyze", source, "--model", "never loaded", "-o", output, saying="is read-only")


@pytest.mark.parametrize("name", get_command(app).commands)
def test_no_option_that_is_given_twice_is_dropped(fail, name):
    options = [each for each in get_command(app).commands[name].params if each.opts[0][0] == "-"]
    for option in options:
        if not (option.multiple or option.is_flag):
            twice = [option.opts[0], "1", option.opts[-1], "2"]
            fail(name, *twice, saying=f"{option.opts[0]} takes one value")


def test_the_threshold_drops_the_opinions_below_it(run, tiny_model, tmp_path):
    source = tmp_path / "in.txt"
    source.write_text("\n".join([*TEXTS, "The rice was lovely but far too pricey", "Our bread"]))

    def scores(threshold):
        result = run("analyze", source, "--model", tiny_model, "--threshold", threshold)
        records = parse_jsonl(result.stdout)
        return sorted(label["score"] for record in records for label in record["opinions"])

    everything = scores(0.1)
    middle = (everything[0] + everything[-1]) / 2
    assert everything != scores(middle) == [score for score in everything if score > middle]


def test_mistakes_leave_no_output(fail, tiny_model, samples_file, tmp_path):
    latin = tmp_path / "latin.jsonl"
    latin.write_bytes('{"text": "crème"}'.encode("cp1252"))
    damaged = shutil.copytree(tiny_model, tmp_path / "damaged")
    (damaged / "config.cfg").write_text("[nlp")
    spacy.blank("en").to_disk(tmp_path / "blank")
    before = samples_file.read_bytes()
    for source, model, options, message in [
        (tmp_path / "absent.jsonl", tiny_model, [], "absent.jsonl: No such file"),
        (latin, tiny_model, [], "latin.jsonl, line 1: this is not UTF-8"),
        (
            samples_file,
            tiny_model,
            ["--text-column", "body"],
            "'body' must name one of its keys: 'text'",
        ),
        (samples_file, tmp_path / "absent", [], "no trained pipeline at"),
        (samples_file, damaged, [], "damaged or incomplete"),
        (samples_file, tmp_path / "blank", [], "has no tasd_detector"),
        (samples_file, tiny_model, ["--gpu-id", "99"], "Cannot use GPU 99"),
        (tmp_path, tiny_model, [], "where the next run would read it"),
        (samples_file, tiny_model, ["--model", "ready"], "--model takes one value"),
        (samples_file, tiny_model, ["-o", samples_file], "is also the input"),
        (samples_file, tiny_model, ["-o", "-", "--resume"], "--resume needs a file"),
    ]:
        output = [] if "-o" in options else ["-o", tmp_path / "out.jsonl"]
        fail("analyze", source, "--model", model, *output, *options, saying=message)
    assert {path.name for path in tmp_path.iterdir()} == {
        "samples.jsonl",
        "latin.jsonl",
        "damaged",
        "blank",
    }
    assert samples_file.read_bytes() == before

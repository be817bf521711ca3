import json
import re
from xml.etree import ElementTree

import pytest

from tests.formats.exports import at, doccano_line
from tests.formats.tables.reading import as_xlsx
from tests.samples import SAMPLES, label, parse_jsonl, write_jsonl


@pytest.mark.parametrize("extension", ["json", "jsonl.gz", "csv", "tsv", "xlsx", "spacy"])
def test_what_is_written_reads_back(run, tmp_path, extension):
    records = [*SAMPLES, {"text": "Not yet."}]
    run("convert", write_jsonl(tmp_path / "a.jsonl", records), tmp_path / f"b.{extension}")
    assert parse_jsonl(run("convert", tmp_path / f"b.{extension}", "-").stdout) == records


@pytest.mark.parametrize(
    ("name", "separator", "encoding"),
    [("a.csv", ",", "utf-8"), ("a.CSV", ";", "cp1252"), ("a.tsv", "\t", "utf-16")],
)
def test_a_sheet_without_offsets(run, tmp_path, name, separator, encoding):
    text = "The crème brûlée was tasty but pricey"
    rows = [
        ["Text", "Target", "Aspect", "Polarity", "Opinion words"],
        [text, "crème brûlée", "food", "POS", "tasty"],
        [text, "NULL", "price", "Negative", "pricey"],
        ["Not yet", "", "", "", ""],
    ]
    (tmp_path / name).write_text("".join(separator.join(row) + "\n" for row in rows), encoding)
    opinions = [
        label("crème brûlée", "food", "positive", "tasty"),
        label(None, "price", "negative", "pricey"),
    ]
    assert parse_jsonl(run("convert", tmp_path / name, "-").stdout) == [
        {"text": text, "opinions": opinions},
        {"text": "Not yet"},
    ]


def test_setfit_columns(run, tmp_path):
    (tmp_path / "a.csv").write_text("text,span,label,ordinal\nHot tea or old tea,tea,negative,1\n")
    (record,) = parse_jsonl(run("convert", tmp_path / "a.csv", "-").stdout)
    assert record["opinions"] == [{"target": at(record["text"], "tea", 5), "polarity": "negative"}]


def test_span_labels_are_named_by_options(run, fail, tmp_path):
    line = doccano_line("Hot tea", [("tea", "X"), ("Hot", "Y")], [(0, 1, "NEG")])
    source = write_jsonl(tmp_path / "a.jsonl", [line])
    fail("convert", source, "-", saying="--target-label")
    options = ["--from", "doccano", "--target-label", "X", "--opinion-label", "Y"]
    result = run("convert", "-", "-", *options, stdin=source.read_text())
    assert parse_jsonl(result.stdout)[0]["opinions"][0]["opinion_words"] == [at("Hot tea", "Hot")]
    assert result.stderr.splitlines()[0] == (
        "-: Read as targets, the spans labelled 'x'; as opinion words, the spans labelled 'y'; "
        "as polarity, the relations' types."
    )


def test_an_unreadable_row_leaves_no_output(fail, tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", [*SAMPLES, {"text": 1}, {"text": 2}])
    result = fail("convert", source, tmp_path / "b.jsonl", saying="a.jsonl, line 6: 'text' must")
    assert "1 more cannot be read either: spacy-absa check" in result.stderr
    assert list(tmp_path.iterdir()) == [source]


def test_the_least_certain_texts_become_tasks(run, tmp_path):
    def scored(text, aspect, *scores):
        labels = [label(None, aspect, "positive") | {"score": score} for score in scores]
        return {"text": text, "opinions": labels}

    records = [
        scored("Sure", "rare", 0.9),
        scored("Nothing", "food"),
        scored("Unsure", "food", 0.6),
        scored("", "food", 0.1),
        scored("Mixed", "food", 0.99, 0.4),
        scored("mixed ", "food", 0.5),
    ]
    source, output = write_jsonl(tmp_path / "a.jsonl", records), tmp_path / "tasks.json"
    run("convert", source, output, "--to", "label-studio", "--least-certain", 2)
    tasks = json.loads(output.read_text())
    assert [(task["data"]["text"], task["predictions"][0]["score"]) for task in tasks] == [
        ("Mixed", 0.4),
        ("Sure", 0.9),
    ]
    assert '<Choice value="rare"' in (tmp_path / "tasks.config.xml").read_text()


def test_the_picks_are_spread_over_aspects_and_polarities(run, tmp_path):
    kinds = [("food", "positive")] * 6 + [("food", "negative"), *[("price", "negative")] * 3]
    records = [
        {"text": str(n), "opinions": [label(None, *kind) | {"score": n / 10}]}
        for n, kind in enumerate(kinds)
    ]
    source = write_jsonl(tmp_path / "a.jsonl", [{"text": "none", "opinions": []}, *records])

    def picks(count):
        result = run("convert", source, "-", "--least-certain", count)
        return [record["text"] for record in parse_jsonl(result.stdout)]

    assert sorted(picks(4)) == ["0", "6", "7", "8"]
    assert picks(20)[-3:] == ["4", "5", "none"]


def test_a_sheet_is_read_as_stated(run, fail, samples_file, tmp_path):
    book, table = tmp_path / "a.xlsx", tmp_path / "a.csv"
    book.write_bytes(as_xlsx(May=[["text"], ["Tea"]], June=[["text", "aspect"], ["Pie", "food"]]))
    table.write_bytes("text~aspect\nPie~čaj\n".encode("cp1250"))
    assert '"text": "Pie"' in run("convert", book, "-", "--sheet", "June").stdout
    assert "čaj" in run("check", table, "--encoding", "cp1250", "--delimiter", "~").stdout
    fail("check", book, "--sheet", "all", saying="one sheet at a time")
    fail("check", table, "--sheet", "June", saying="--sheet is for .xlsx")
    fail("convert", samples_file, "-", "--encoding", "cp1250", saying="--encoding is for sheets")


def test_tasks_show_the_question_and_offer_a_request(run, tmp_path):
    asked = {
        "question": "Cons",
        "text": "Noise",
        "opinions": [{"target": "Noise", "request": True}],
    }
    source = write_jsonl(tmp_path / "a.jsonl", [asked, *SAMPLES[:1]])
    run("convert", source, tmp_path / "tasks.json", "--to", "label-studio")
    tasks = json.loads((tmp_path / "tasks.json").read_text())
    assert [task["data"]["question"] for task in tasks] == ["Cons", ""]
    config = ElementTree.parse(tmp_path / "tasks.config.xml")
    assert config.find("Header[@value='$question']") is not None
    assert [one.get("value") for one in config.find(".//Choices[@name='request']")] == ["yes", "no"]


def test_the_same_answer_to_another_question_is_another_text(run, tmp_path):
    opinions = [{"polarity": "neutral", "score": 0.5}]
    answers = [{"question": one, "text": "Pay", "opinions": opinions} for one in "ABC"]
    source = write_jsonl(tmp_path / "a.jsonl", answers)
    done = write_jsonl(tmp_path / "done.jsonl", answers[:1])
    result = run("convert", source, "-", "--skip", done, "--least-certain", 5)
    assert [record["question"] for record in parse_jsonl(result.stdout)] == ["B", "C"]


def test_control_characters_leave_a_label(run, tmp_path):
    names = [("fo\x01od", "POS\0"), ("food", "positive"), ("set\x0bup", "\x1b")]
    source = write_jsonl(
        tmp_path / "a.jsonl", [{"text": "Tea", "opinions": [label(None, *two)]} for two in names]
    )
    result = run("convert", source, tmp_path / "tasks.json", "--to", "label-studio")
    assert "labels with control characters (read without them): 4 in all, line 1" in result.stderr
    choices = ElementTree.parse(tmp_path / "tasks.config.xml").iter("Choice")
    offered = [choice.get("value") for choice in choices]
    assert offered == ["food", "set up", "positive", "negative", "neutral"]


def test_a_corrected_sheet_outlasts_a_rerun(run, fail, samples_file, tmp_path):
    sheet = tmp_path / "b.csv"
    run("convert", samples_file, sheet)
    corrected = sheet.read_bytes().replace(b"positive", b"neutral")
    sheet.write_bytes(corrected)
    sheet.chmod(0o444)
    fail("convert", samples_file, sheet, saying=f"{sheet} is read-only")
    sheet.chmod(0o644)
    result = run("convert", samples_file, sheet)
    (kept,) = tmp_path.glob("b.replaced-*.csv")
    assert f"is kept as {kept}" in result.stderr
    assert kept.read_bytes() == corrected != sheet.read_bytes()


def test_predictions_are_not_labels_until_they_are_submitted(run, samples_file, tmp_path):
    run("convert", samples_file, tmp_path / "tasks.json", "--to", "label-studio")
    result = run("convert", tmp_path / "tasks.json", "-")
    assert parse_jsonl(result.stdout) == [{"text": record["text"]} for record in SAMPLES]
    assert re.search("tasks with predictions that nobody has submitted.*: 5 in all", result.stderr)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["samples.jsonl"], "also the input"),
        (["b.jsonl", "--least-certain", 3], "has no opinion with a score"),
        (["b.csv", "--to", "label-studio"], "ends in .json"),
        (["b.jsonl", "--from", "brat"], "Unknown format 'brat'"),
        (["b.jsonl", "--from", "label-studio"], "samples.jsonl"),
        (["b.jsonl", "--from", "json"], "samples.jsonl"),
    ],
)
def test_mistaken_arguments(fail, samples_file, tmp_path, arguments, message):
    fail("convert", samples_file, tmp_path / arguments[0], *arguments[1:], saying=message)
    assert list(tmp_path.iterdir()) == [samples_file]

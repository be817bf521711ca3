import json
import shutil

import pytest

from spacy_absa.formats import read_labelled
from tests.samples import TEXTS, parse_jsonl, write_jsonl


def test_each_row_gets_one_result_in_order(run, tiny_model, tmp_path):
    rows = [
        {"id": "007", "text": TEXTS[4], "meta": {"stars": 5}, "shop": "Leeds"},
        {"id": 1234567890123456789, "text": ""},
        {"text": None},
        {"id": "007", "text": TEXTS[4], "opinions": "stale"},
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
def test_a_bad_row_keeps_its_place(fail, tiny_model, tmp_path, line, cause, kept):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    good = json.dumps({"text": TEXTS[2]})
    source.write_text(f"{good}\n{line}\n{good}\n")
    fail(
        "analyze", source, "--model", tiny_model, "-o", output, saying=f"in.jsonl, line 2: {cause}"
    )
    before, bad, after = parse_jsonl(output.read_text())
    assert before == after
    assert cause in bad["error"]
    assert "opinions" not in bad
    assert kept in json.dumps(bad)


def test_mistakes_leave_no_output(fail, tiny_model, samples_file, tmp_path):
    latin = tmp_path / "latin.txt"
    latin.write_bytes("fine\ncrème".encode("cp1252"))
    damaged = shutil.copytree(tiny_model, tmp_path / "damaged")
    (damaged / "config.cfg").write_text("[nlp")
    before = samples_file.read_bytes()
    for source, model, options, message in [
        (tmp_path / "absent.jsonl", tiny_model, [], "absent.jsonl: No such file"),
        (latin, tiny_model, [], "latin.txt, line 2: this is not UTF-8"),
        (
            samples_file,
            tiny_model,
            ["--text-column", "body"],
            "no 'body' among its keys (text, opinions)",
        ),
        (samples_file, tmp_path / "absent", [], "no trained pipeline at"),
        (samples_file, damaged, [], "damaged or incomplete"),
        (samples_file, "blank:en", [], "has no tasd_detector"),
        (samples_file, tiny_model, ["--gpu-id", "99"], "Cannot use GPU 99"),
        (samples_file, tiny_model, ["-o", samples_file], "is also the input"),
    ]:
        fail(
            "analyze",
            source,
            "--model",
            model,
            "-o",
            tmp_path / "out.jsonl",
            *options,
            saying=message,
        )
    assert {path.name for path in tmp_path.iterdir()} == {"samples.jsonl", "latin.txt", "damaged"}
    assert samples_file.read_bytes() == before

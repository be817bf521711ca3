"""`discover`, and its file in the hands of `analyze`."""

import csv
import inspect
import re
from collections import Counter
from dataclasses import fields

import pytest
import yaml

from spacy_absa.cli.discover import discover
from spacy_absa.decoding import opinions
from spacy_absa.formats import ReadOptions
from spacy_absa.pipeline import entry
from tests.samples import parse_jsonl, write_jsonl

SOUND = [
    f"The {part} is {word}."
    for part in ("speaker", "sound quality", "volume", "bass")
    for word in ("terrible", "excellent")
]
PRICE = ["It is overpriced.", "Far too expensive.", "It was cheap.", "The price is\ntoo high: #1."]
WHOLE = ["I love Alexa.", "Alexa is great.", "I love this Echo Dot.", "I recommend this Echo Dot."]
REVIEWS = [*SOUND, *PRICE, *WHOLE]


@pytest.fixture(autouse=True)
def loaded(monkeypatch, ready):
    monkeypatch.setattr(entry, "load", lambda: ready)


@pytest.fixture
def source(tmp_path):
    return write_jsonl(tmp_path / "in.jsonl", [{"text": text} for text in REVIEWS])


def discover_and_analyze(run, source, tmp_path):
    said = run("discover", source, "-o", tmp_path / "a.yaml").stderr
    text = (tmp_path / "a.yaml").read_text("utf-8")
    records = parse_jsonl(run("analyze", source, "--aspects", tmp_path / "a.yaml").stdout)
    return said, text, {it["text"]: [op["aspect"] for op in it["opinions"]] for it in records}


def test_analyze_gives_what_the_file_promises(run, source, tmp_path):
    said, text, given = discover_and_analyze(run, source, tmp_path)
    for name, reviews in (("sound", SOUND), ("price", PRICE), ("overall", WHOLE)):
        ((commonest, _),) = Counter(it for each in reviews for it in given[each]).most_common(1)
        assert name in commonest
    assert not re.search("alexa|echo", " ".join(yaml.safe_load(text)), re.I)
    assert "too little text for 8 aspects" in said


@pytest.mark.parametrize("aspects_a_statement", [1, 2])
def test_its_counts_and_quotes_are_those_of_analyze(
    run, source, tmp_path, monkeypatch, aspects_a_statement
):
    def likeliest(logits):
        return (-logits).argsort(1).argsort(1) < aspects_a_statement

    monkeypatch.setattr(opinions, "_aspects", likeliest)
    said, text, given = discover_and_analyze(run, source, tmp_path)
    entries = re.findall(r'# (\d+) opinions?: .*\n# "(.*)"\n(.*):', text)
    counts = Counter(name for names in given.values() for name in names if name != "other")
    assert {name: int(count) for count, _, name in entries} == counts
    assert f"from {sum(map(len, given.values()))} opinions" in said
    for _, quote, name in entries:
        assert any(quote in " ".join(it.split()) and name in given[it] for it in given)


def test_a_second_run_gives_the_same_and_keeps_an_edited_file(run, source, tmp_path):
    output = tmp_path / "a.yaml"
    output.write_text("mine: edited\n")
    said = run("discover", source, "-o", output).stderr
    (kept,) = tmp_path.glob("a.replaced-*.yaml")
    assert kept.read_text() == "mine: edited\n"
    assert kept.name in said
    assert run("discover", source).stdout == output.read_text("utf-8")


def test_it_reads_as_analyze_does(run, source, tmp_path):
    assert {field.name for field in fields(ReadOptions)} <= {
        *inspect.signature(discover).parameters
    }
    foreign = "Der Lautsprecher klingt leider sehr blechern und ist viel zu teuer gewesen."
    with (tmp_path / "in.csv").open("w", encoding="utf-16", newline="") as file:
        rows = [["Export"], ["note", "text"], *(["", it] for it in [*REVIEWS, "", foreign])]
        csv.writer(file, delimiter=";").writerows(rows)
    options = "--encoding utf-16 --delimiter ; --header-row 2 --text-column text"
    result = run("discover", tmp_path / "in.csv", *options.split())
    assert result.stdout == run("discover", source).stdout
    assert re.search("1 row could not be analysed.*German", result.stderr)


@pytest.mark.parametrize(
    ("texts", "message"),
    [([" "], "too few opinions"), (["We came on Monday."], "too few opinions"), ([7], "No row")],
)
def test_nothing_to_propose(fail, tmp_path, texts, message):
    source = write_jsonl(tmp_path / "in.jsonl", [{"text": text} for text in texts])
    fail("discover", source, "-o", tmp_path / "a.yaml", saying=message)
    assert not (tmp_path / "a.yaml").exists()


def test_an_output_that_would_not_be_read_back(fail, source, tmp_path):
    fail("discover", source, "-o", tmp_path / "a.csv", saying="written as YAML")
    fail("discover", source, "-o", source, saying="is also the input")

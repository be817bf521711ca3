"""`analyze --aspects` and `--terms`, and what the other commands make of the results."""

import pytest

import spacy_absa
from spacy_absa.analysis import workers
from spacy_absa.errors import UsageError
from spacy_absa.formats import read_labelled
from spacy_absa.training.corpus import labelled_only
from tests.samples import parse_jsonl, write_jsonl

REVIEWS = [
    {"text": "The Wi-Fi was terrible. I took the charger to Leeds on Monday."},
    {"text": "The waiter was rude."},
    {"text": "The charger+cable is excellent.", "question": "What did you like?", "mentions": 2},
    {"text": 7},
]


def test_names_change_only_the_aspect(run, ready, tmp_path):
    texts = ["The waiter was rude.", "The pasta was delicious.", "The train was very late."]
    source = write_jsonl(tmp_path / "in.jsonl", [{"text": text} for text in texts])
    result = run("analyze", source, "--aspects", 'Waiters,"pasta, pizza",Other')
    labels = [label for record in parse_jsonl(result.stdout) for label in record["opinions"]]
    aspects = [label.pop("aspect") for label in labels]
    assert aspects[:2] == ["Waiters", "pasta, pizza"]
    others = aspects.count("other")
    assert f"`other` in {others} of them ({others / len(aspects):.1%})" in result.stderr
    assert [(label["polarity"], label["score"]) for label in labels] == [
        (opinion.polarity, opinion.score) for doc in ready.pipe(texts) for opinion in doc._.opinions
    ]


def test_every_mention_of_a_term_has_a_result(run, tmp_path):
    source, output = write_jsonl(tmp_path / "in.jsonl", REVIEWS), tmp_path / "out.csv"
    said = run("analyze", source, "--terms", "wi-fi,CHARGER,${x}", "-o", output).stderr
    rows = read_labelled(output)
    first, second, third, unread = (row.record for row in rows)
    assert [span["text"] for span in first["mentions"]] == ["Wi-Fi", "charger"]
    (opinion,) = first["opinions"]
    assert (opinion["target"], opinion["polarity"]) == (first["mentions"][0], "negative")
    assert [span["text"] for span in opinion["opinion_words"]] == ["terrible"]
    assert (second["opinions"], second["mentions"]) == ([], [])
    assert third["mentions"] == [{"start": 4, "end": 11, "text": "charger"}]
    assert [label["target"] for label in third["opinions"]] == third["mentions"]
    assert third["meta"] == {"mentions": 2}
    assert "mentions" not in unread
    assert "Found 2 opinions in 3 texts.\nThe terms have 3 mentions, 1 without an opinion." in said

    assert [row.record for row in labelled_only(output, rows)] == [first, third]
    counts = dict(
        line.rsplit(None, 1)
        for line in run("check", output).stdout.splitlines()
        if line[-1:].isdigit()
    )
    assert (counts["opinions"], counts["mentions of terms"]) == ("2", "3")
    run("report", output, "-o", tmp_path / "report.html")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--aspects", "missing.yaml"], "There is no file missing.yaml"),
        (["--aspects", "price,Price"], "named twice"),
        (["--aspects", ""], "aspects is empty"),
        (["--terms", ""], "terms is empty"),
        (["--aspects", "ours.csv", "-o", "ours.csv"], "also the input"),
    ],
)
def test_mistakes_stop_it_before_the_model_loads(fail, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(workers.ModelChoice, "load")
    (tmp_path / "ours.csv").write_text("name\nprice\n")
    fail("analyze", write_jsonl(tmp_path / "in.jsonl", REVIEWS), *arguments, saying=message)


def test_the_terms_may_lie_beside_the_texts(run, tiny_model, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", REVIEWS[1:2])
    (tmp_path / "terms.txt").write_text("waiter\n")
    result = run("analyze", tmp_path, "--model", tiny_model, "--terms", tmp_path / "terms.txt")
    assert [len(record["mentions"]) for record in parse_jsonl(result.stdout)] == [1]


def test_load_takes_a_folder(tiny_model):
    assert spacy_absa.load(tiny_model, disable=["towe_tagger"]).pipe_names == ["tasd_detector"]
    with pytest.raises(UsageError, match="no trained pipeline at reddy"):
        spacy_absa.load("reddy")

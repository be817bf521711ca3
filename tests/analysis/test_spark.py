"""Real PySpark in local mode, against `nlp.pipe`."""

import math
import os
import re
import shutil
import subprocess
import sys

import pyarrow
import pytest
import spacy

from spacy_absa.doc.question import set_question
from spacy_absa.errors import UsageError
from tests.samples import ROOT, TEXTS

pytest.importorskip("pyspark")
if not (shutil.which("java") or os.environ.get("JAVA_HOME") or os.environ.get("CI")):
    pytest.skip("needs Java", allow_module_level=True)
if os.name == "nt":
    pytest.skip("Spark needs Hadoop's winutils on Windows", allow_module_level=True)

from pyspark.sql import SparkSession, functions

from spacy_absa.analysis import spark as spark_module
from spacy_absa.spark import with_opinions

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        # So that no model is found by way of the current folder.
        patch.chdir(tmp_path_factory.mktemp("spark"))
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "3",
        }
        with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
            yield session


def span(found):
    return found and {"start": found.start_char, "end": found.end_char, "text": found.text}


def expected_opinions(doc):
    return [
        {
            "target": span(op.target),
            "aspect": op.aspect,
            "polarity": op.polarity,
            "opinion_words": [span(words) for words in op.opinion_words],
            "sentence": {"start": op.sent.start_char, "end": op.sent.end_char},
            "score": pytest.approx(op.score, abs=0.01),
            "request": op.request,
        }
        for op in doc._.opinions
    ]


def test_the_results_are_those_of_nlp_pipe(spark, tiny_model):
    texts = [*TEXTS, "", f"😍😍.\n{TEXTS[4]}"] * 2
    frame = spark.createDataFrame(enumerate(texts), "id long, `the.Text` string").repartition(3)
    rows = sorted(with_opinions(frame, "the.text", model=tiny_model).collect())
    expected = [expected_opinions(doc) for doc in spacy.load(tiny_model).pipe(texts)]
    assert [row.asDict(recursive=True)["opinions"] for row in rows] == expected
    assert [len(row.opinions) for row in rows[:6]] == [2, 2, 1, 0, 1, 0]
    assert [row["the.Text"] for row in rows] == texts
    assert {row.opinions_error for row in rows} == {None}


def test_bad_texts_mark_their_rows_and_other_columns_stay_as_they_are(spark, tiny_model):
    data = [
        (1234567890123456789, math.inf, {"a": [1, None]}, None),
        (None, None, None, b"a " * 500_001),
        (3, math.nan, {}, b"cr\xe8me"),
        (4, 0.5, {}, TEXTS[4].encode()),
    ]
    frame = spark.createDataFrame(data, "id long, x double, m map<string,array<int>>, text binary")
    frame = frame.withColumn("text", functions.col("text").cast("string"))
    rows = with_opinions(frame, "text", model=tiny_model).drop("text").collect()
    assert repr([row[:3] for row in rows]) == repr([row[:3] for row in data])
    assert [(row.opinions and len(row.opinions), row.opinions_error) for row in rows] == [
        (None, "the text is null"),
        (None, "the text has 1,000,002 characters, and the limit is 1,000,000"),
        (None, "the text is not valid UTF-8"),
        (1, None),
    ]


def test_several_columns_give_a_row_for_each_answer(spark, tiny_model):
    data = [(n, {"a": n}, TEXTS[n], TEXTS[n + 1] if n else None) for n in range(4)]
    frame = spark.createDataFrame(data, "id long, m map<string,int>, Pros string, Cons string")
    rows = with_opinions(frame, ["pros", "cons"], model=tiny_model).collect()
    assert [row[:5] for row in rows] == [(*row, name) for row in data for name in ("Pros", "Cons")]
    nlp = spacy.load(tiny_model)
    for row in rows:
        text = row[row.question]
        expected = text and expected_opinions(nlp(set_question(nlp.make_doc(text), row.question)))
        assert row.asDict(recursive=True)["opinions"] == expected


@pytest.mark.parametrize(
    ("columns", "options", "questions"),
    [
        ("Cons", {}, [None, None]),
        ("Cons", {"question": "Why?"}, ["Why?", "Why?"]),
        ("Cons", {"question_column": "asked"}, ["How?", None]),
        (["Cons", "review"], {}, ["Cons", "review"] * 2),
        (["review"], {}, [None, None]),
    ],
)
def test_the_model_is_given_the_questions(
    spark, tiny_model, monkeypatch, columns, options, questions
):
    """The workers' function runs here, where the model's Docs can be seen."""
    seen, cells = [], {"Cons": TEXTS[:2], "review": TEXTS[2:4], "asked": ["How?", None]}
    frame = spark.createDataFrame([], "Cons string, review string, asked string")
    nlp = spacy.load(tiny_model)
    nlp.pipe = lambda docs, **_: [seen.append(doc._.question) or doc for doc in docs]

    def map_here(frame, function, schema):
        list(function([pyarrow.record_batch(cells)]))
        return spark.createDataFrame([], schema)

    monkeypatch.setattr(spark_module, "_load", lambda *_: nlp)
    monkeypatch.setattr(type(frame), "mapInArrow", map_here)
    with_opinions(frame, columns, **options)
    assert seen == questions


def test_the_aspects_are_read_on_the_driver(spark, tmp_path):
    frame = spark.createDataFrame([("The waiter was rude.",)], "text string")
    (tmp_path / "aspects.yaml").write_text("- dishes\n- waiters\n")
    results = with_opinions(frame, "text", aspects=tmp_path / "aspects.yaml")
    (tmp_path / "aspects.yaml").unlink()
    assert [opinion.aspect for opinion in results.first().opinions] == ["waiters"]


def test_a_client_of_spark_connect_can_import_it():
    """That client is PySpark without `pyspark.core`."""
    program = "import sys; sys.modules['pyspark.core'] = None; import pyspark, spacy_absa.spark;"
    subprocess.run([sys.executable, "-c", f"{program} assert pyspark.is_remote_only()"], check=True)


def test_the_manual_s_examples(spark, tiny_model, monkeypatch, capsys):
    os.mkdir("training")
    shutil.copytree(tiny_model, "training/model-best")
    page = (ROOT / "docs/scale.md").read_text("utf-8")
    ready, own = re.findall(r"^```python\n(.*?)^```", page, re.S | re.M)
    names = {}
    exec(ready, names)
    assert re.search(r"waiter\| *\w+\| *positive", capsys.readouterr().out)
    exec(own, names)
    shutil.rmtree("training")
    assert names["results"].first().opinions[0].opinion_words[0].text == "lovely"


def test_mistakes_are_reported_before_the_job_starts(spark):
    frame = spark.createDataFrame([], "id long, text string")
    with pytest.raises(UsageError, match="'review' must name exactly one of the columns: id, text"):
        with_opinions(frame, "review")
    with pytest.raises(UsageError, match="'id' must hold strings, not bigint"):
        with_opinions(frame, "id")
    with pytest.raises(UsageError, match="has a column 'opinions' already"):
        with_opinions(with_opinions(frame, "text"), "text")
    with pytest.raises(UsageError, match="question_column go with a single name"):
        with_opinions(frame, ["text"], question="Why?")
    with pytest.raises(UsageError, match="not both"):
        with_opinions(frame, "text", question="Why?", question_column="text")
    with pytest.raises(UsageError, match="threshold must lie in"):
        with_opinions(frame, "text", threshold=50)


def test_a_worker_loads_a_model_again_only_once_it_is_replaced(spark, tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")

    def loads_after_a_partition():
        list(spark_module._analyze_partition([], None, str(model), None, []))
        return spark_module._load.cache_info().misses

    first = loads_after_a_partition()
    assert loads_after_a_partition() == first
    spacy.load(model).to_disk(model)
    assert loads_after_a_partition() == first + 1

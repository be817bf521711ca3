import json
import re
import shlex

import openpyxl
import pytest
from typer.testing import CliRunner

from spacy_absa.cli import app
from spacy_absa.formats import write_records
from tests.report.reviews import CAFE, data_in, review
from tests.samples import ROOT, label, write_jsonl


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "cafe.jsonl", CAFE)
    return tmp_path


def run(line, stdin=None):
    return CliRunner().invoke(app, shlex.split(line), input=stdin, catch_exceptions=False)


def visible_text(path):
    body = re.search("<main>(.*)</main>", path.read_text("utf-8"), re.S)[1]
    return " ".join(re.sub("<[^>]+>", " ", body).split())


def test_the_page_and_the_closing_summary(folder):
    result = run("report cafe.jsonl -o out.html --by shop --date day")
    assert result.stderr.splitlines() == [
        "Wrote out.html: 7 opinions in 9 rows.",
        "Rows left out as failed: 1. First: line 9: too long.",
        "Reviews without a date, left out of the trend: 1.",
    ]
    text = visible_text(folder / "out.html")
    assert "7 reviews · 10 Jan 2024 to 5 Mar 2024" in text
    assert "Mentions negative positive neutral food 4 1 2 1" in text


def test_a_survey_is_counted_by_respondent(folder):
    asked = [{"question": question} for question in ("Pros", "Cons")]
    write_jsonl(folder / "in.jsonl", [record | each for record in CAFE[4:] for each in asked])
    result = run("report in.jsonl -o out.html --by question --date day")
    assert "4 opinions in 10 answers of 5 respondents." in result.stderr
    assert "left out of the trend: 1." in result.stderr
    text = visible_text(folder / "out.html")
    for shown in ("3 respondents", "Respondents 5", "2 answers failed", "By question"):
        assert shown in text


def test_standard_input_gives_the_same_figures(folder):
    run("report cafe.jsonl -o file.html")
    run("report - -o piped.html", stdin=(folder / "cafe.jsonl").read_bytes())
    assert data_in(folder / "piped.html") == data_in(folder / "file.html")


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_sheet_gives_the_same_figures(folder, name):
    write_records(CAFE, folder / name)
    pages = []
    for source in ("cafe.jsonl", name):
        assert run(f"report {source} -o out.html --by shop --date day").exit_code == 0
        pages.append(data_in(folder / "out.html"))
    assert pages[0] == pages[1]


@pytest.mark.parametrize("name", ["in.jsonl", "in.csv", "in.xlsx", "in.parquet"])
@pytest.mark.parametrize("kind", [str, float])
def test_months_with_a_dot_in_any_file(folder, name, kind):
    months = [kind(month) for month in ("2024.03", "2024.10", "2024.11")]
    write_records([CAFE[2] | {"meta": {"month": month}} for month in months], folder / name)
    assert run(f"report {name} -o out.html --date month --by month").exit_code == 0
    text = visible_text(folder / "out.html")
    assert "1 Mar 2024 to 1 Nov 2024" in text
    assert "month All Mar 2024 Oct 2024 Nov 2024" in text


def test_only_the_named_columns_go_into_the_page(folder):
    meta = {"shop": "North", "till": "Till 3", "email": "ann@example.org"}
    write_jsonl(folder / "in.jsonl", [CAFE[0] | {"meta": meta}])
    run("report in.jsonl -o out.html --by shop --by till")
    everything = json.dumps(data_in(folder / "out.html")) + (folder / "out.html").read_text("utf-8")
    assert [value in everything for value in meta.values()] == [True, True, False]


def test_the_workbook_has_each_table_and_text_stays_text(folder):
    risky = ["=1+1", "+cmd|' /C calc'!A0", "007", "https://example.org"]
    records = [
        review(f"{n} {text}", label(text, text, polarity, text) | {"request": True}, **meta)
        for n in range(12)
        for text in risky
        for polarity, stars in [("negative", 1 + n % 2) if n < 6 else ("positive", 5)]
        for meta in [{"shop": text, "day": f"2024-{n + 1:02}", "stars": stars}]
    ]
    write_jsonl(folder / "in.jsonl", records)
    result = run("report in.jsonl -o o.html --by shop --date day --rating stars --tables t.xlsx")
    assert "Wrote o.html and t.xlsx" in result.stderr
    assert "5 is best, as the opinions show" in result.stderr
    book = openpyxl.load_workbook(folder / "t.xlsx")
    assert book.sheetnames == [
        *("Themes", "Targets", "Words", "Requests", "Groups", "Costs", "Trend"),
        "What was counted",
    ]
    themes = {row[0]: row[1:7] for row in book["Themes"].values}
    assert [themes[text] for text in risky] == [(12, 12, 12, 6, 6, 0)] * 4
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


@pytest.mark.parametrize("results", ["out.jsonl", "out.xlsx"])
@pytest.mark.parametrize(
    ("above", "rows"), [("", [2, 3, 5]), ("Our guests,\n,\n", [4, 5, 7])], ids=["plain", "title"]
)
def test_a_review_has_its_row_in_the_users_own_sheet(folder, tiny_model, results, above, rows):
    table = 'review,stars\n"Two\nlines.",1\nSecond one.,2\n,\nAfter a gap.,3\n'
    (folder / "in.csv").write_text(above + table)
    run(f"analyze in.csv -o {results} --model {shlex.quote(str(tiny_model))}")
    run(f"report {results} -o out.html")
    names = data_in(folder / "out.html")["reviews"]["name"]
    assert names == [f"row {row} (review {n})" for row, n in zip(rows, (1, 2, 4), strict=True)]


def test_rows_of_several_files_and_questions(folder, tiny_model):
    for name in ("a.csv", "b.csv"):
        (folder / name).write_text("pros,cons\nGood rice.,Far too dear.\nNice.,Stale bread.\n")
    model = shlex.quote(str(tiny_model))
    run(f"analyze a.csv b.csv --text-column pros --text-column cons -o out.jsonl --model {model}")
    run("report out.jsonl -o out.html")
    assert data_in(folder / "out.html")["reviews"]["name"][1::2] == [
        *("a.csv, row 2 (review 1)", "a.csv, row 3 (review 2)"),
        *("b.csv, row 2 (review 3)", "b.csv, row 3 (review 4)"),
    ]


@pytest.mark.parametrize("release", ["0.1", "0.2"])
def test_stored_results_give_a_report(folder, release):
    stored = ROOT / "tests/released" / release / "analyzed.jsonl"
    assert run(f"report {shlex.quote(str(stored))} -o out.html --by stars").exit_code == 0
    assert "food" in data_in(folder / "out.html")["names"]["theme"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cafe.jsonl -o out.html --by town", "no column 'town'. Its columns are: shop, day."),
        ("cafe.jsonl -o out.html --date shop", "'North' (line 1) is not a date"),
        ("cafe.jsonl -o out.html --rating shop --tables t.xlsx", "'North' is neither"),
        ("cafe.jsonl -o out.html --tables t.csv", "ends in .xlsx"),
        ("cafe.jsonl -o out.html --date-order dmy", "needs --date"),
        ("cafe.jsonl -o out.pdf", "ends in .html"),
        ("cafe.jsonl -o cafe.jsonl", "is also the input"),
        ("missing.jsonl -o out.html", "missing.jsonl"),
        ("texts.jsonl -o out.html", "Run `spacy-absa analyze`"),
        ("texts.csv -o out.html", "`spacy-absa analyze`"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_no_file(folder, arguments, message):
    write_jsonl(folder / "texts.jsonl", [{"text": "Nice."}])
    (folder / "texts.csv").write_text("id,review\n1,The soup was nice.\n")
    (folder / "out.html").write_text("earlier")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = run(f"report {arguments}")
    assert result.exit_code == 1
    assert result.stderr.count("Error: ") == 1
    assert message in result.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before

"""The docs' examples run. Those of labelling, files and Spark are tested beside their code."""

import json
import re
import shlex
import shutil

import pytest
import yaml
from typer.testing import CliRunner

from benchmarks import tables
from spacy_absa.cli import app
from spacy_absa.formats import read_labelled
from tests.samples import ROOT


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M)
    assert found
    return found


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_commands(text):
    commands = re.findall(r"spacy-absa (.*)", text)
    assert commands
    for command in commands:
        result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
        assert result.exit_code == 0, result.stderr


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert "pasta quality positive" in capsys.readouterr().out


@pytest.mark.usefixtures("clone")
@pytest.mark.parametrize("page", ["docs/commands.md", "docs/scale.md"])
def test_command_examples(page):
    run_commands("".join(blocks(page, "sh")))


def test_the_aspects_page(clone, capsys):
    (clone / "aspects.yaml").write_text(blocks("docs/aspects.md", "yaml")[0], "utf-8")
    run_commands("".join(blocks("docs/aspects.md", "sh")))
    rows = read_labelled(clone / "mine.jsonl")
    found = {label["aspect"] for row in rows for label in row.record["opinions"]}
    assert (
        {"price", "delivery"}
        <= found
        <= {"other", *yaml.safe_load(blocks("docs/aspects.md", "yaml")[0])}
    )
    assert any(row.record["mentions"] for row in read_labelled(clone / "terms.csv"))
    exec("".join(blocks("docs/aspects.md", "python")), {})
    assert "speaker sound negative" in capsys.readouterr().out


def test_the_report_page_and_the_readme(clone):
    commands = blocks("docs/report.md", "sh")[0]
    assert commands in blocks("README.md", "sh")
    run_commands(commands)
    assert "Espresso machine" in (clone / "report.html").read_text("utf-8")
    exec(blocks("docs/report.md", "python")[0], {})
    assert "pasta" in (clone / "opinions.html").read_text("utf-8")


def test_the_demo(clone):
    run_commands((ROOT / "Makefile").read_text("utf-8"))
    assert "Espresso machine" in (clone / "demo/report.html").read_text("utf-8")


def test_the_format_example(tmp_path):
    (line,) = blocks("docs/formats.md", "json")
    (tmp_path / "example.jsonl").write_text(line)
    assert read_labelled(tmp_path / "example.jsonl")[0].record == json.loads(line)


@pytest.mark.parametrize("page", tables.PAGES, ids=lambda page: page.name)
def test_the_tables_show_the_result_files(page):
    assert tables.fill(page.read_text("utf-8")) == page.read_text("utf-8")


def test_links_between_the_pages_hold():
    for page in [ROOT / "README.md", ROOT / "corpus/README.md", *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            linked = page.parent / name if name else page
            assert linked.exists(), (page, name)
            if anchor:
                titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
                slugs = [
                    re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles
                ]
                assert anchor in slugs, (page, anchor)

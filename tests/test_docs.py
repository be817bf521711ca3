"""The docs' examples run, in a folder that has the starter model at training/model-best."""

import json
import re
import runpy
import shlex
import sys

import pytest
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
def clone(starter_model, tmp_path, monkeypatch):
    (tmp_path / "training").symlink_to(starter_model.parent)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("clone")
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert "pasta quality positive" in capsys.readouterr().out


@pytest.mark.usefixtures("clone")
def test_command_examples():
    for line in "".join(blocks("docs/commands.md", "sh")).splitlines():
        result = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.stderr


@pytest.mark.usefixtures("clone")
def test_the_demo(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["demo.py", "training/model-best"])
    runpy.run_path("examples/demo.py")
    assert re.search(r"receptionist +service +negative .* rude", capsys.readouterr().out)


def test_the_format_example(tmp_path):
    (line,) = blocks("docs/formats.md", "json")
    (tmp_path / "example.jsonl").write_text(line)
    assert read_labelled(tmp_path / "example.jsonl")[0].record == json.loads(line)


def test_the_benchmark_tables_show_the_result_files():
    page = tables.PAGE.read_text("utf-8")
    assert tables.fill(page) == page

"""Every command once, on real files, for `make test-lowest`. The usual suite leaves it out."""

import shlex
import shutil

import pytest
from typer.testing import CliRunner

from spacy_absa.cli import app
from tests.samples import ROOT, parse_jsonl

COMMANDS = [command.callback.__name__ for command in app.registered_commands]
STEPS = [
    "discover examples/reviews.csv -o aspects.yaml",
    "analyze examples/reviews.txt --aspects aspects.yaml -o named.jsonl",
    "analyze examples/reviews.csv -o opinions.jsonl",
    "report opinions.jsonl -o report.html --by product --date date --rating stars --tables t.xlsx",
    "convert opinions.jsonl sheet.xlsx",
    "convert sheet.xlsx sheet.parquet",
    "convert sheet.parquet labels.spacy",
    "check examples/corrected.csv",
    "train examples/corrected.csv -o trained --base ready --epochs 1",
    "train examples/corrected.csv -o fresh --epochs 1 --encoder {encoder}",
    "train examples/corrected.csv -o adapted --epochs 1 --preset accurate --encoder {encoder}",
    "check examples/corrected.csv --lang xx",
    "evaluate trained/model-best examples/held-out.csv",
    "export trained/model-best exported",
    "analyze examples/reviews.txt --model exported -o exported.jsonl",
]


def run(line):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == 0, (line, result.output)
    return result.output


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_has_its_help_and_a_step(command):
    assert "Options" in run(f"{command} --help")
    assert command in {step.split()[0] for step in STEPS}


def test_the_steps(tmp_path, monkeypatch, tiny_encoder):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for step in STEPS:
        run(step.format(encoder=shlex.quote(tiny_encoder)))
    assert "Espresso machine" in (tmp_path / "report.html").read_text("utf-8")
    for name in ("opinions.jsonl", "exported.jsonl"):
        records = parse_jsonl((tmp_path / name).read_text("utf-8"))
        assert not any("error" in record for record in records)
        assert any(record["opinions"] for record in records)

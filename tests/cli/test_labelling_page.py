"""The examples of docs/labelling.md run."""

import shlex

from tests.samples import TEXTS
from tests.test_docs import blocks

PAGE = "docs/labelling.md"


def test_the_examples(run, tiny_model, tmp_path, monkeypatch):
    (tmp_path / "training").mkdir()
    (tmp_path / "training/model-best").symlink_to(tiny_model)
    (tmp_path / "examples").mkdir()
    (tmp_path / "examples/reviews.txt").write_text("\n".join(TEXTS))
    (tmp_path / "labels.csv").write_text(*blocks(PAGE, "csv"))
    monkeypatch.chdir(tmp_path)
    lines = "".join(blocks(PAGE, "sh")).splitlines()
    checked, *_, converted = (run(*shlex.split(line)[1:]) for line in lines)
    totals = "texts 5 with opinions 3 with no opinion 1 not labelled 1 unreadable 0 opinions 4"
    assert totals in " ".join(checked.stdout.split())
    assert "Wrote 3 texts" in converted.stderr
    assert (tmp_path / "errors.html").exists()
    assert (tmp_path / "tasks.config.xml").exists()

import subprocess
import sys

import spacy

from tests.samples import ROOT


def test_the_project_trains_on_the_starter_corpus_in_a_fresh_clone(tmp_path):
    for name in ("project.yml", "configs", "corpus", "benchmarks"):
        (tmp_path / name).symlink_to(ROOT / name)
    command = ["spacy", "project", "run", "train", ".", "--vars.epochs", "1"]
    subprocess.run([sys.executable, "-m", *command], cwd=tmp_path, check=True)
    nlp = spacy.load(tmp_path / "training/model-best")
    assert len(nlp.get_pipe("tasd_detector").aspects) == 12
    assert nlp.meta["performance"]["towe_f"] > 0.1

import shutil

import pytest

import spacy_absa
from spacy_absa.errors import UsageError
from spacy_absa.ready import difference
from spacy_absa.ready.catalogue import READY_MODELS, is_ready_encoder
from spacy_absa.training.presets import load_base
from tests.samples import SAMPLES, summary


@pytest.fixture(autouse=True)
def nothing_is_fetched(monkeypatch, tmp_path):
    monkeypatch.setattr(difference, "fetch", lambda pin: pytest.fail(f"fetched {pin}"))
    monkeypatch.chdir(tmp_path)


def test_the_default_model_fetches_nothing():
    assert spacy_absa.load(aspects=["food", "staff"])("Rude waiter.")._.opinions


@pytest.mark.parametrize("name", ["accurate", "multilingual"])
def test_the_package_holds_at_most_25_mb_of_it(name):
    files = [path for path in READY_MODELS[name].path.rglob("*") if path.is_file()]
    assert 0 < sum(path.stat().st_size for path in files) <= 25_000_000


@pytest.mark.parametrize("name", ["accurate", "multilingual"])
def test_a_folder_wins_over_the_name(name, tiny_model):
    assert not load_base(name, {})["initialize"]["after_init"]["keep_old"]
    shutil.copytree(tiny_model, name)
    assert summary(spacy_absa.load(name)(SAMPLES[0]["text"])) == SAMPLES[0]["opinions"]
    assert load_base(name, {})["initialize"]["after_init"]["keep_old"]


def test_an_output_folder_of_that_name_is_explained_and_is_no_encoder(tmp_path, tiny_encoder):
    (tmp_path / "accurate/model-best").mkdir(parents=True)
    with pytest.raises(UsageError, match=r"model-best\. For the ready model accurate, rename"):
        spacy_absa.load("accurate")
    shutil.copytree(tiny_encoder, "multilingual")
    assert [*map(is_ready_encoder, ["accurate", "multilingual"])] == [True, False]

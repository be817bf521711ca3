import os
from pathlib import Path

import pytest
from hypothesis import settings

import spacy_absa
from tests.samples import ROOT, SAMPLES, write_jsonl
from tests.tiny import one_pass_pipeline, overfit, save_encoder

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("SPACY_ABSA_DATA") or ROOT.parent / "shared/data")
    if not folder.is_dir():
        pytest.skip("needs the public data sets: set SPACY_ABSA_DATA")
    return folder


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_model(tiny_encoder, tmp_path_factory):
    """The folder of a pipeline that knows the samples by heart."""
    folder = tmp_path_factory.mktemp("tiny") / "model"
    overfit(one_pass_pipeline(tiny_encoder), SAMPLES).to_disk(folder)
    return folder


@pytest.fixture
def samples_file(tmp_path):
    return write_jsonl(tmp_path / "samples.jsonl", SAMPLES)


@pytest.fixture(scope="session")
def ready():
    return spacy_absa.load()

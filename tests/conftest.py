import os
from pathlib import Path

import pytest
import spacy
from hypothesis import settings
from transformers import BertConfig, BertModel, BertTokenizerFast

import spacy_absa
from tests.samples import ROOT, SAMPLES, write_jsonl
from tests.tiny import one_pass_pipeline, overfit, sample_words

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
    """A folder with an untrained one-layer BERT that knows the samples' words."""
    folder = tmp_path_factory.mktemp("encoder")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sample_words()]
    (folder / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    spacy.util.fix_random_seed(0)
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=64,
        num_hidden_layers=1,
        num_attention_heads=4,
        intermediate_size=64,
        hidden_dropout_prob=0.0,
        initializer_range=0.1,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)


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

import pickle
import shutil

import pytest
import spacy

from spacy_absa.errors import UsageError
from spacy_absa.training.exporting import export_pipeline
from tests.samples import SAMPLES, TEXTS, summary
from tests.tiny import examples_of

EXPECTED = [record["opinions"] for record in SAMPLES]
WEIGHTS = "tasd_detector/encoder/model.safetensors"


@pytest.fixture(scope="module")
def exported(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    export_pipeline(str(tiny_model), folder)
    return folder


@pytest.mark.parametrize("options", [{"batch_size": 1}, {}, {"n_process": 2, "batch_size": 2}])
def test_the_copy_finds_the_same_opinions(exported, options):
    nlp = spacy.load(exported)
    nlp("A first call starts threads, which a fork must not wait for.")
    docs = nlp.pipe([*TEXTS, "", "!!!"], **options)
    assert [summary(doc) for doc in docs] == [*EXPECTED, [], []]


def test_the_scores_are_the_original_ones(tiny_model, exported):
    original, copy = (
        [op.score for doc in spacy.load(folder).pipe(TEXTS) for op in doc._.opinions]
        for folder in (tiny_model, exported)
    )
    assert copy == original


def test_the_copy_is_smaller(tiny_model, exported):
    original, copy = ((folder / WEIGHTS).stat().st_size for folder in (tiny_model, exported))
    assert copy < 0.7 * original


def test_it_can_be_saved_again_and_pickled(exported, tmp_path):
    nlp = spacy.load(exported)
    nlp(TEXTS[0])
    nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert summary(copy(TEXTS[0])) == EXPECTED[0]


def test_it_cannot_be_trained(exported):
    nlp = spacy.load(exported)
    with pytest.raises(UsageError, match="cannot be trained"):
        nlp.update(examples_of(nlp, SAMPLES))


def test_mistakes(fail, tiny_model, exported, tmp_path):
    fail("export", tiny_model, tiny_model, saying="exists already")
    fail("export", exported, tmp_path / "out", saying="is exported already")
    assert not any(tmp_path.iterdir())


def test_damaged_weights_are_refused(exported, tmp_path):
    weights = shutil.copytree(exported, tmp_path / "model") / WEIGHTS
    data = weights.read_bytes()
    weights.write_bytes(data[:-900] + b"\xff" * 9 + data[-891:])
    with pytest.raises(UsageError, match="damaged"):
        spacy.load(tmp_path / "model")

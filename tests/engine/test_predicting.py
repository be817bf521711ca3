"""What a user sees of the engine."""

import csv
import pickle
from functools import cache

import numpy
import pytest
import spacy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from thinc.api import Adam
from transformers import AutoConfig, AutoModel

import spacy_absa
from spacy_absa.doc.question import set_question
from spacy_absa.doc.records import to_label
from spacy_absa.engine.encoder import BertEncoder
from spacy_absa.errors import UsageError
from spacy_absa.training.exporting import encoders_of
from tests.samples import ROOT, SAMPLES, TEXTS, summary
from tests.tiny import examples_of, one_pass_pipeline, overfit, save_encoder

with (ROOT / "examples/reviews.csv").open(encoding="utf-8-sig") as _file:
    REVIEWS = [row["review"] for row in csv.DictReader(_file)][:14]
ANSWERS = [
    *((text, None) for text in [*REVIEWS, "", "?!", "Bad", "Loved it 😍", "so slow and " * 45]),
    ("Shorter queues", "What should we change?"),
    ("Shorter queues", "What did you like?"),
]


@pytest.fixture
def _threads_restored():
    threads = torch.get_num_threads()
    yield
    torch.set_num_threads(threads)


def opinions(nlp, answers, **options):
    docs = nlp.pipe((set_question(nlp.make_doc(text), asked) for text, asked in answers), **options)
    return [[*map(to_label, doc._.opinions)] for doc in docs]


@pytest.mark.usefixtures("_threads_restored")
def test_opinions_do_not_depend_on_batch_position_or_threads(ready):
    alone = cache(lambda answer: opinions(ready, [answer])[0])

    @settings(max_examples=12)
    @given(
        st.lists(st.sampled_from(ANSWERS), min_size=2, max_size=16),
        st.integers(2, 20),
        st.integers(1, 3),
    )
    def check(answers, batch_size, threads):
        torch.set_num_threads(1)
        expected = [*map(alone, answers)]
        torch.set_num_threads(threads)
        assert opinions(ready, answers, batch_size=batch_size) == expected

    check()
    assert alone(ANSWERS[0])


@pytest.mark.parametrize("name", ["one_pass", "exported", "tas_bert"])
def test_nor_do_those_of_stored_pipelines(name):
    nlp, answers = spacy.load(ROOT / "tests/released/0.1" / name), [(it, None) for it in TEXTS]
    assert opinions(nlp, answers) == opinions(nlp, answers, batch_size=1)


def test_a_sentence_that_repeats_in_a_batch_is_encoded_once(tiny_model, monkeypatch):
    nlp, encoded, encode = spacy.load(tiny_model), [], BertEncoder.__call__
    monkeypatch.setattr(
        BertEncoder, "__call__", lambda *given: encoded.extend(given[1]) or encode(*given)
    )
    found = [*map(summary, nlp.pipe(["The pasta was great."] * 200, batch_size=200))]
    assert len(encoded) == 1
    assert found == [summary(nlp("The pasta was great."))] * 200


def test_no_text_is_read_beyond_the_batch(tiny_model):
    texts = iter(TEXTS * 3)
    next(spacy.load(tiny_model).pipe(texts, batch_size=2))
    assert len([*texts]) == 3 * len(TEXTS) - 2


def test_a_fault_in_one_text_reaches_the_error_handler(tiny_model):
    nlp, seen = spacy.load(tiny_model), []
    nlp.get_pipe("tasd_detector").set_error_handler(lambda *given: seen.append(given[-1]))
    doc = nlp.make_doc(TEXTS[0])
    doc._.question = 3
    assert [*nlp.pipe([doc])] == []
    assert [type(error) for error in seen] == [UsageError]


def test_predicting_saving_and_pickling_build_no_transformers_model(monkeypatch, tmp_path):
    monkeypatch.setattr(AutoModel, "from_config", None)
    nlp = spacy_absa.load()
    expected = opinions(nlp, ANSWERS[:1])
    nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert opinions(copy, ANSWERS[:1]) == expected


@pytest.mark.parametrize(("precision", "errors"), [("float32", (0, 1e-4)), ("int8", (1e-3, 0.2))])
def test_the_precision_that_a_config_names(tiny_model, precision, errors):
    setting = {"components.tasd_detector.model.tok2vec.precision": precision}
    nlp = spacy.load(tiny_model, config=setting)
    tok2vec, docs = nlp.get_pipe("tasd_detector").model.get_ref("tok2vec"), [nlp.make_doc(TEXTS[0])]
    (predicted,), (in_torch,) = tok2vec.predict(docs), tok2vec.begin_update(docs)[0]
    if torch.cpu._is_avx512_bf16_supported():
        pytest.skip("training is in bfloat16 here")
    assert errors[0] <= numpy.abs(predicted - in_torch).max() < errors[1]


def test_prediction_follows_further_training(tiny_model, tmp_path):
    nlp, answers = spacy.load(tiny_model), [(text, None) for text in TEXTS]
    # It knows the samples so well that they would teach it nothing.
    contrary = examples_of(nlp, [{**record, "opinions": []} for record in SAMPLES])
    after = opinions(nlp, answers)
    for _ in range(2):
        nlp.update(contrary, sgd=Adam(0.003, use_averages=False))
        nlp.to_disk(tmp_path)
        before, after = after, opinions(nlp, answers)
        assert after == opinions(spacy.load(tmp_path), answers)
        assert after != before


def test_another_architecture_predicts_in_torch_and_can_be_exported(tmp_path):
    folder = save_encoder(tmp_path / "encoder")
    sizes = {"dim": 64, "n_layers": 1, "n_heads": 4, "hidden_dim": 64, "initializer_range": 0.1}
    config = AutoConfig.for_model("distilbert", vocab_size=400, dropout=0.0, **sizes)
    AutoModel.from_config(config).save_pretrained(folder)
    nlp = overfit(one_pass_pipeline(folder), SAMPLES[:1], steps=40)
    (encoder,) = encoders_of(nlp)
    encoder.export()
    assert encoder.engine() is None
    assert summary(nlp(TEXTS[0])) == SAMPLES[0]["opinions"]

import pickle
import shutil

import pytest
import safetensors.torch
import spacy
from tokenizers import Tokenizer

from spacy_absa import Opinion
from spacy_absa.errors import UsageError
from spacy_absa.models import transformer
from spacy_absa.models.shim import shim_of
from spacy_absa.ready.catalogue import model_path
from tests.samples import SAMPLES, TEXTS, label, summary
from tests.tiny import examples_of


def load(folder, disable=(), **settings):
    config = {"components": settings}
    return spacy.load(folder, disable=disable, config=config)


def with_spans(nlp, text, source, *ranges):
    doc = nlp.make_doc(text)
    spans = [spacy.tokens.Span(doc, *tokens, label="THING") for tokens in ranges]
    if source == "ents":
        doc.ents = spans
    else:
        doc.spans["things"] = spans
    return nlp(doc)


@pytest.mark.parametrize("source", ["ents", "spans:things"])
def test_the_tagger_takes_targets_from_spans_without_a_detector(tiny_model, source):
    nlp = load(tiny_model, ["tasd_detector"], towe_tagger={"targets": source})
    doc = with_spans(nlp, TEXTS[1], source, (1, 2), (6, 7))
    assert summary(doc) == [
        label("bread", None, None, "Stale"),
        label("rice", None, None, "soggy", "bland"),
    ]


@pytest.mark.parametrize("source", ["ents", "spans:things"])
@pytest.mark.parametrize("also_tagger", [False, True])
def test_the_detector_labels_only_given_spans_that_have_an_opinion(tiny_model, source, also_tagger):
    setting = {"targets": source}
    nlp = load(tiny_model, tasd_detector=setting, towe_tagger=setting if also_tagger else {})
    doc = with_spans(nlp, f"{TEXTS[4]} {TEXTS[3]} {TEXTS[1]}", source, (0, 2), (9, 10))
    assert [(op.target.text, op.aspect, op.polarity) for op in doc._.opinions] == [
        ("Our waiter", "service", "positive")
    ]


@pytest.mark.parametrize("name", ["tasd_detector", "towe_tagger"])
def test_targets_that_nothing_sets_are_an_error(tiny_model, name):
    nlp = load(tiny_model, **{name: {"targets": "spans:things"}})
    with pytest.raises(UsageError, match=r"nothing has set doc.spans\['things'\]"):
        nlp.get_pipe(name)(nlp.make_doc(TEXTS[0]))
    with pytest.raises(UsageError, match="targets must be"):
        load(tiny_model, **{name: {"targets": "nouns"}})


def test_a_tagger_with_no_source_of_targets_names_the_fix(tiny_model):
    with pytest.raises(UsageError, match="Put a tasd_detector before it"):
        load(tiny_model, ["tasd_detector"])(TEXTS[0])


def test_the_tagger_changes_only_the_opinion_words(tiny_model):
    nlp = load(tiny_model, ["tasd_detector"])
    doc = nlp.make_doc(TEXTS[4])
    doc._.opinions = [Opinion(doc[1:2], "unheard of", "positive", [doc[0:1]], doc[0:4], 0.3)]
    (opinion,) = nlp(doc)._.opinions
    assert opinion == Opinion(doc[1:2], "unheard of", "positive", [doc[3:4]], score=0.3)
    assert opinion.sent == doc[0:4]


def test_a_tagger_without_the_detector_that_it_shares_with_says_so(tiny_model):
    nlp = spacy.load(tiny_model, exclude=["tasd_detector"])
    with pytest.raises(UsageError, match="uses the encoder of a tasd_detector"):
        nlp.evaluate(examples_of(nlp, SAMPLES))


@pytest.mark.parametrize("name", ["tasd_detector", "towe_tagger"])
@pytest.mark.parametrize(("lang", "config"), [("de", {}), ("en", {"model": {"width": 20}})])
def test_a_component_without_weights_says_so(name, lang, config):
    nlp = spacy.blank(lang)
    nlp.add_pipe(name, config=config)
    doc = nlp.make_doc("Nice view")
    doc._.opinions = [Opinion(doc[1:2])]
    with pytest.raises(UsageError, match=f"{name} has no weights"):
        nlp(doc)


@pytest.fixture
def encoder_passes(monkeypatch):
    passes = []
    lay_out = transformer._lay_out
    monkeypatch.setattr(transformer, "_lay_out", lambda *args: passes.append(1) or lay_out(*args))
    return passes


def test_both_components_share_one_encoding(tiny_model, encoder_passes):
    nlp = spacy.load(tiny_model)
    docs = list(nlp.pipe(TEXTS * 2, batch_size=5))
    assert len(encoder_passes) == 2
    assert not any(doc.tensor.size for doc in docs)
    nlp.update(examples_of(nlp, SAMPLES), sgd=False)
    assert len(encoder_passes) == 3


def test_tokens_may_be_merged_between_the_components(tiny_model):
    nlp = spacy.load(tiny_model)
    doc = nlp.get_pipe("tasd_detector")(nlp.make_doc(TEXTS[0]))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
    assert summary(nlp.get_pipe("towe_tagger")(doc)) == SAMPLES[0]["opinions"]


def test_predict_writes_nothing(tiny_model):
    nlp = spacy.load(tiny_model)
    doc = nlp.make_doc(TEXTS[0])
    assert len(nlp.get_pipe("tasd_detector").predict([doc])[0]) == 2
    assert doc.user_data == {}


def test_the_threshold_moves_at_load_time():
    def scores(threshold):
        nlp = load(model_path("ready"), tasd_detector={"threshold": threshold})
        return sorted(op.score for doc in nlp.pipe(TEXTS) for op in doc._.opinions)

    every = scores(0.05)
    half = len(every) // 2
    assert scores((every[half - 1] + every[half]) / 2) == every[half:]


def sourced(nlp):
    other = spacy.blank("en")
    for name in nlp.pipe_names:
        other.add_pipe(name, source=nlp)
    return other


def from_bytes(nlp):
    return spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())


@pytest.mark.parametrize("copy", [sourced, from_bytes, lambda nlp: pickle.loads(pickle.dumps(nlp))])
def test_copies_of_a_pipeline_predict_the_same(tiny_model, copy):
    nlp = spacy.load(tiny_model)
    assert copy(nlp)(TEXTS[0])._.opinions == nlp(TEXTS[0])._.opinions != ()


def test_a_saved_component_is_plain_files(tiny_model):
    folder = tiny_model / "tasd_detector"
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")} == {
        "config.json",
        *(f"encoder/{name}" for name in ("config.json", "model.safetensors", "tokenizer.json")),
        *(f"heads/{name}" for name in ("config.json", "model.safetensors")),
    }
    assert safetensors.torch.load_file(folder / "heads/model.safetensors")
    tokenizer = Tokenizer.from_file(str(folder / "encoder/tokenizer.json"))
    assert tokenizer.encode("rice").tokens[1] == "rice"
    assert not (tiny_model / "towe_tagger/encoder").exists()


def test_a_tagger_saved_without_its_detector_takes_the_encoder_along(tiny_model, tmp_path):
    nlp = spacy.load(tiny_model)
    nlp.to_disk(tmp_path / "whole")
    nlp.remove_pipe("tasd_detector")
    nlp.to_disk(tmp_path / "part")
    for alone in (spacy.load(tmp_path / "part"), from_bytes(spacy.load(tmp_path / "part"))):
        doc = alone.make_doc(TEXTS[4])
        doc._.opinions = [Opinion(doc[1:2], "service", "positive")]
        assert summary(alone(doc)) == SAMPLES[4]["opinions"]


def test_the_tagger_keeps_a_labels_weights_whatever_its_letter_case(tiny_model):
    nlp = spacy.load(tiny_model)
    tagger = nlp.get_pipe("towe_tagger")
    heads = shim_of(tagger.model.get_ref("heads"))
    service = heads.module.aspect.weight[3].tolist()
    record = {"text": TEXTS[4], "opinions": [label("waiter", "SERVICE", "positive", "lovely")]}
    tagger.adopt_labels(examples_of(nlp, [record]), keep_old=False)
    assert heads.module.aspect.weight[1].tolist() == service


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data[:-900] + b"\xff" * 9 + data[-891:]],
)
def test_damaged_weights_are_refused(tiny_model, tmp_path, damage):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    weights = folder / "tasd_detector/heads/model.safetensors"
    weights.write_bytes(damage(weights.read_bytes()))
    with pytest.raises(UsageError, match="tasd_detector is damaged"):
        spacy.load(folder)

import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st

import spacy_absa
from spacy_absa import Opinion
from spacy_absa.models.piece_encoder import encoder_shims
from spacy_absa.nn.packing import pack, widen
from spacy_absa.ready.catalogue import model_path
from tests.samples import ROOT, SAMPLES, summary
from tests.tiny import examples_of

TEXT = "The mattress is comfortable but the courier was rude."


def bare(*names):
    nlp = spacy.blank("en")
    for name in names:
        nlp.add_pipe(name)
    return nlp


def test_it_is_small_and_names_no_local_path():
    files = [path for path in model_path("ready").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 40_000_000
    config = spacy.util.load_config(model_path("ready") / "config.cfg")
    assert (config["paths"]["train"], config["initialize"]["after_init"]) == (None, None)


def test_its_aspects_are_those_of_the_guide(ready):
    guide = (ROOT / "corpus/GUIDE.md").read_text("utf-8").split("## Aspect")[1]
    listed = [line.split("`")[1] for line in guide.splitlines() if line.startswith("| `")]
    assert ready.get_pipe("tasd_detector").aspects == tuple(sorted(listed))


def test_bare_components_predict_at_once_and_save_their_weights(ready, tmp_path):
    expected = ready(TEXT)._.opinions
    assert [(op.target.text, op.polarity) for op in expected] == [
        ("mattress", "positive"),
        ("courier", "negative"),
    ]
    assert bare("tasd_detector", "towe_tagger")(TEXT)._.opinions == expected
    bare("tasd_detector").to_disk(tmp_path)
    assert (tmp_path / "tasd_detector/encoder/model.safetensors").stat().st_size > 20_000_000
    assert len(spacy.load(tmp_path)(TEXT)._.opinions) == 2


def test_a_bare_tagger_works_without_a_detector():
    nlp = bare("towe_tagger")
    doc = nlp.make_doc(TEXT)
    doc._.opinions = [Opinion(target=doc[6:7])]
    assert summary(nlp(doc))[0]["opinion_words"] == ["rude"]


def test_bare_components_bring_the_tokenizer_rules():
    doc = bare("tasd_detector")("great food.service was slow")
    assert [op.target.text for op in doc._.opinions] == ["food", "service"]


def test_initialize_starts_from_the_ready_weights_and_warns_of_another_language(ready, caplog):
    def last_encoder_weight(nlp):
        return [*encoder_shims(nlp.get_pipe("tasd_detector").model)[0].module.parameters()][-1]

    nlp = spacy.blank("de")
    nlp.add_pipe("tasd_detector")
    nlp.initialize(lambda: examples_of(nlp, SAMPLES))
    assert nlp.get_pipe("tasd_detector").aspects == ("food", "price", "service")
    assert torch.equal(last_encoder_weight(nlp), last_encoder_weight(ready))
    assert "starts from English weights" in caplog.text


@given(st.integers(0, 1000), st.sampled_from([0.0, 1e-6, 1.0, 1e4]))
def test_packing_moves_a_weight_by_at_most_half_a_step(seed, size):
    weight = torch.randn(200, 100, generator=torch.Generator().manual_seed(seed)) * size
    packed = pack({"matrix": weight, "bias": weight[0]})
    assert packed["matrix"].dtype == torch.int8
    restored = widen(packed)
    assert restored.keys() == {"matrix", "bias"}
    assert torch.equal(restored["bias"], weight[0])
    error = (restored["matrix"] - weight).abs().amax(1)
    assert (error <= weight.abs().amax(1) / 126).all()


def test_it_trains_on_in_python():
    nlp = spacy_absa.load()
    label = {"target": "courier", "aspect": "delivery", "polarity": "negative"}
    examples = examples_of(nlp, [{"text": "The courier was rude.", "opinions": [label]}])
    optimizer = nlp.resume_training()
    for _ in range(10):
        nlp.update(examples, sgd=optimizer)
    assert [op.aspect for op in nlp("The courier was rude.")._.opinions] == ["delivery"]

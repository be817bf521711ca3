"""The `fast` preset starts from the ready model's weights."""

import pytest
import spacy
from thinc.api import Adam

from spacy_absa.models.shim import shim_of
from spacy_absa.training.presets import load_preset
from tests.samples import SAMPLES, label, summary, without
from tests.tiny import examples_of


def started(records, overrides=None):
    spacy.util.fix_random_seed(0)
    nlp = spacy.util.load_model_from_config(load_preset("fast", overrides or {}), auto_fill=True)
    nlp.initialize(lambda: examples_of(nlp, records))
    return nlp


def test_before_any_update_it_reads_new_text_in_the_datas_own_labels():
    nlp = started(SAMPLES)
    assert nlp.get_pipe("tasd_detector").aspects == ("food", "price", "service")
    assert nlp.get_pipe("tasd_detector").polarities == ("negative", "positive")
    assert summary(nlp("Lovely soup, but the cashier was rude.")) == [
        label("soup", "food", "positive", "Lovely"),
        label("cashier", "service", "negative", "rude"),
    ]


@pytest.mark.parametrize("lacking", [("aspect", "opinion_words"), ("target", "polarity")])
def test_it_predicts_only_the_fields_that_the_data_has(lacking):
    records = without(SAMPLES, *lacking)
    nlp, optimizer = started(records), Adam(0.002, use_averages=False)
    for _ in range(20):
        nlp.update(examples_of(nlp, records), sgd=optimizer)
    (found,) = summary(nlp(records[4]["text"]))
    assert {key: value for key, value in found.items() if value} == records[4]["opinions"][0]


def test_its_weights_move_less_than_heads_of_another_size_which_start_anew():
    nlp = started(SAMPLES, {"components.towe_tagger.model.width": 16})
    heads = [
        shim_of(nlp.get_pipe(name).model.get_ref("heads")).module
        for name in ("tasd_detector", "towe_tagger")
    ]
    before = [next(module.parameters()).clone() for module in heads]
    nlp.update(examples_of(nlp, SAMPLES), sgd=Adam(0.01, L2=0.0, use_averages=False))
    # Adam's first step moves a weight by the learning rate, whatever its gradient.
    moves = [
        (next(module.parameters()) - old).abs().max().item()
        for module, old in zip(heads, before, strict=True)
    ]
    assert moves == pytest.approx([0.003, 0.01], rel=0.01)


def test_the_taggers_labels_learn_faster_than_its_other_weights():
    nlp = started(SAMPLES)
    tagger = shim_of(nlp.get_pipe("towe_tagger").model.get_ref("heads")).module
    layers = (tagger.aspect, tagger.polarity, tagger.emit)
    before = [layer.weight.clone() for layer in layers]
    nlp.update(examples_of(nlp, SAMPLES), sgd=Adam(0.01, L2=0.0, use_averages=False))
    moves = [(it.weight - old).abs().max().item() for it, old in zip(layers, before, strict=True)]
    assert moves == pytest.approx([0.06, 0.06, 0.003], rel=0.01)

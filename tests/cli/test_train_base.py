import copy

import pytest
import spacy

from tests.samples import SAMPLES, TEXTS, label, summary, without, write_jsonl

UNTOUCHED = ["--epochs", 1, "--set", "training.optimizer.learn_rate.peak=0.0"]


def renamed(records, field, names):
    records = copy.deepcopy(records)
    for record in records:
        for opinion in record["opinions"]:
            opinion[field] = names.get(opinion[field], opinion[field])
    return records


@pytest.fixture
def train_on(run, tiny_model, tmp_path):
    def train(records, *options):
        data = write_jsonl(tmp_path / "data.jsonl", records)
        run("train", data, "--dev", data, "-o", tmp_path, "--base", tiny_model, *options)
        return spacy.load(tmp_path / "model-best")

    return train


def test_the_model_grows_and_keeps_what_it_knew(train_on):
    view = {"text": "Nice view", "opinions": [label("view", "scenery", "positive", "Nice")]}
    nlp = train_on([SAMPLES[4], view], *UNTOUCHED)
    assert nlp.get_pipe("tasd_detector").aspects == ("food", "price", "scenery", "service")
    assert summary(nlp(TEXTS[4]))[-1] == SAMPLES[4]["opinions"][0]
    assert summary(nlp(TEXTS[1]))[0] == SAMPLES[1]["opinions"][0]


def test_new_names_start_from_the_labels_that_they_coincide_with(train_on):
    records = renamed(SAMPLES, "polarity", {"positive": "happy", "negative": "angry"})
    nlp = train_on(records, *UNTOUCHED)
    assert nlp.get_pipe("tasd_detector").polarities == ("angry", "happy")
    assert [op.polarity for op in nlp(TEXTS[1])._.opinions] == ["angry", "angry"]
    assert [op.polarity for op in nlp(TEXTS[4])._.opinions] == ["happy"]


def test_other_aspects_replace_the_old_ones_and_are_learned(train_on):
    records = renamed(SAMPLES, "aspect", {"food": "kitchen", "service": "floor", "price": "till"})
    nlp = train_on(records, "--epochs", 30, "--set", "training.optimizer.learn_rate.peak=0.001")
    assert nlp.get_pipe("tasd_detector").aspects == ("floor", "kitchen", "till")
    assert [summary(doc) for doc in nlp.pipe(TEXTS)] == [record["opinions"] for record in records]


def test_a_field_that_the_data_lacks_stays_as_it_was(train_on):
    nlp = train_on(without(without(SAMPLES, "aspect"), "opinion_words"), "--epochs", 5)
    assert summary(nlp(TEXTS[4])) == SAMPLES[4]["opinions"]


def test_mistakes(fail, tiny_model, samples_file, tmp_path):
    command = ["train", samples_file, "-o", tmp_path / "out", "--base"]
    fail(*command, tiny_model, "--preset", "accurate", saying="Leave out --preset")
    fail(*command, tmp_path / "absent", saying="There is no trained pipeline")

"""The two ready models whose encoders come from huggingface.co."""

import pytest
import spacy
from thinc.api import Adam
from typer.testing import CliRunner

import spacy_absa
from spacy_absa.cli import app
from spacy_absa.formats import read_labelled
from spacy_absa.models.piece_encoder import encoder_shims
from spacy_absa.ready import difference
from spacy_absa.training.presets import load_preset
from tests.samples import SAMPLES, label, summary
from tests.test_docs import blocks
from tests.tiny import examples_of

# Each says that the soup was delicious and the waiter rude.
IN_MANY_LANGUAGES = [
    ("The soup was delicious, but the waiter was rude.", "soup", "waiter"),
    ("La sopa estaba deliciosa, pero el camarero fue grosero.", "sopa", "camarero"),
    ("Die Suppe war köstlich, aber der Kellner war unhöflich.", "Suppe", "Kellner"),
    ("Суп был очень вкусный, но официант нагрубил.", "Суп", "официант"),
    ("汤很好喝，但是服务员很没礼貌。", "汤", "服务员"),
    ("スープは美味しかったが、店員が失礼だった。", "スープ", "店員"),
]


def found(doc):
    return [(op.target and op.target.text, op.aspect, op.polarity) for op in doc._.opinions]


@pytest.fixture(scope="module")
def multilingual():
    return spacy_absa.load("multilingual", aspects=["food", "Bedienung", "价格"])


def test_languages_share_a_batch_and_aspects_are_named_in_any(multilingual):
    docs = multilingual.pipe(text for text, _, _ in IN_MANY_LANGUAGES)
    for doc, (text, soup, waiter) in zip(docs, IN_MANY_LANGUAGES, strict=True):
        assert found(doc) == [(soup, "food", "positive"), (waiter, "Bedienung", "negative")]
        assert doc._.opinions == multilingual(text)._.opinions
    assert found(multilingual("Beaucoup trop cher.")) == [(None, "价格", "negative")]


def test_a_question_and_a_request_in_another_language(multilingual):
    def answer(question, text):
        doc = multilingual.make_doc(text)
        doc._.question = question
        return [(op.polarity, op.request) for op in multilingual(doc)._.opinions]

    assert answer("Was hat Ihnen gefallen?", "Das Frühstück") == [("positive", False)]
    assert answer("Was können wir verbessern?", "Das Frühstück") == [("negative", False)]
    assert answer(None, "Por favor, añadid un modo oscuro.") == [("negative", True)]


def test_a_saved_copy_needs_no_hub(multilingual, tmp_path, monkeypatch):
    monkeypatch.setattr(difference, "fetch", lambda pin: pytest.fail(f"fetched {pin}"))
    multilingual.to_disk(tmp_path)
    text = IN_MANY_LANGUAGES[-1][0]
    assert spacy.load(tmp_path)(text)._.opinions == multilingual(text)._.opinions


def test_the_model_cards_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [text for text, _, _ in IN_MANY_LANGUAGES]
    (tmp_path / "mixed.txt").write_text("\n".join(texts), "utf-8")
    refused = CliRunner().invoke(app, ["analyze", "mixed.txt"])
    assert "use --model multilingual" in refused.stderr
    (command,) = blocks("docs/other-models.md", "sh")[0].splitlines()
    assert CliRunner().invoke(app, command.removeprefix("spacy-absa ")).exit_code == 0
    records = [row.record for row in read_labelled(tmp_path / "mixed.jsonl")]
    assert [(it["text"], len(it["opinions"])) for it in records] == [(it, 2) for it in texts]


def test_accurate_predicts_takes_names_and_is_where_its_preset_starts():
    text = "Lovely soup, but the cashier was rude."
    expected = [
        label("soup", "food", "positive", "Lovely"),
        label("cashier", "service", "negative", "rude"),
    ]
    assert summary(spacy_absa.load("accurate", aspects=["food", "service"])(text)) == expected

    nlp = spacy.util.load_model_from_config(load_preset("accurate", {}), auto_fill=True)
    nlp.initialize(lambda: examples_of(nlp, SAMPLES))
    nlp.update(examples_of(nlp, SAMPLES), sgd=Adam(0.0001, use_averages=False))
    encoder = encoder_shims(nlp.get_pipe("tasd_detector").model)[0].module
    trained = {name: it for name, it in encoder.named_parameters() if it.requires_grad}
    assert all("lora_" in name and weight.any() for name, weight in trained.items())
    assert len(trained) == 12 * 6 * 2
    assert summary(nlp(text)) == expected

import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_absa.text.sentences import split_sentences
from spacy_absa.text.tokenizer import blank_pipeline


def words(text, nlp=None):
    return " ".join(token.text for token in (nlp or blank_pipeline("xx"))(text))


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        ("电池不行，但是屏幕不错", "电池 不行 ， 但是 屏幕 不错"),
        ("😀iPhone15电池", "😀 iPhone15 电池"),
        ("このうどんは高い。", "この うどん は 高い 。"),
        ("อาหารอร่อยมาก", "อาหาร อร่อย มาก"),
        ("الأكل،الخدمة", "الأكل ، الخدمة"),
        ("खाना अच्छा था।सेवा", "खाना अच्छा था । सेवा"),
        ("L'accueil et l’hôtel, dell'albergo", "L' accueil et l’ hôtel , dell' albergo"),
        ("they're at Starbucks'un café", "they're at Starbucks'un café"),
    ],
)
def test_each_script_is_cut_in_its_own_way(text, cut):
    assert words(text) == cut


def test_the_pipelines_language_does_not_matter_and_needs_no_extra_package():
    for lang in ("es", "ja"):
        assert words("Muy rico. 屏幕不错", blank_pipeline(lang, True)) == "Muy rico . 屏幕 不错"


def test_sentences_end_at_each_scripts_own_stop():
    doc = blank_pipeline("xx")("汤很好喝。服务太慢！Muy rico. खाना अच्छा था। هل هذا طعام؟ لا")
    assert [doc.text[it.starts[0] : it.ends[-1]] for it in split_sentences(doc)] == [
        *("汤很好喝。", "服务太慢！", "Muy rico.", "खाना अच्छा था।", "هل هذا طعام؟", "لا")
    ]


@given(st.text("汤好喝のカー。，、 \u3000\n'’laé1.😀\u200d\ufe0f𠮷ก،<>", max_size=30))
def test_no_character_is_lost_or_moved(text):
    doc = blank_pipeline("xx")(text)
    assert doc.text == text
    assert all(text[token.idx :].startswith(token.text) for token in doc)


def test_it_survives_saving_and_pickling(tmp_path):
    blank_pipeline("xx").to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(blank_pipeline("xx")))):
        assert words("rico.Caro 屏幕不错", copy) == "rico . Caro 屏幕 不错"

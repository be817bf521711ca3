import pickle

import pytest
import spacy
from spacy.tokens import Span

import spacy_absa
from spacy_absa.errors import UsageError
from spacy_absa.training.run import Job, train
from tests.samples import label, write_jsonl

SPEAKER = {"sound": "speaker, volume, bass", "price": "", "delivery": ""}
TEXTS = ["The bass is muddy.", "Far too expensive.", "The parcel arrived late.", "I love it!", ""]
RIGHT = [["sound"], ["price"], ["delivery"], ["other"], []]


def aspects(nlp, texts=TEXTS):
    return [[op.aspect for op in doc._.opinions] for doc in nlp.pipe(texts)]


@pytest.fixture(scope="module")
def named():
    return spacy_absa.load(aspects=SPEAKER)


@pytest.fixture
def rename(named):
    detector = named.get_pipe("tasd_detector")
    yield detector.name_aspects
    detector.name_aspects(SPEAKER)


def test_each_opinion_gets_a_name_or_other(named):
    assert aspects(named) == RIGHT
    assert named.get_pipe("tasd_detector").aspects == ("sound", "price", "delivery", "other")


def test_nothing_but_the_aspect_changes(ready, named):
    text = "Rude staff, a dirty room and a lovely view. It was cheap. Please fix the lift."

    def rest(nlp):
        return [{**op.to_dict(), "aspect": None} for op in nlp(text)._.opinions]

    assert len(rest(ready)) >= 4
    assert rest(named) == rest(ready)


def test_none_gives_the_models_own_aspects_again(ready, named, rename):
    rename(None)
    assert aspects(named) == aspects(ready)


def test_an_example_corrects_a_wrong_aspect(named, rename):
    rename(SPEAKER | {"delivery": {"examples": ["bass is muddy"]}})
    texts = ["Sadly the BASS is muddy, and the price is too high."]
    assert aspects(named, texts) == [["delivery", "price"]]


def test_examples_give_meaning_to_a_code(named, rename):
    rename({"A1": ["the waiter was rude"], "B2": ["it costs too much"]})
    assert aspects(named, ["The waitress was unfriendly.", "Overpriced."]) == [["A1"], ["B2"]]


def test_it_is_saved_with_its_names(named, tmp_path):
    named.to_disk(tmp_path)
    assert aspects(spacy.load(tmp_path)) == RIGHT
    assert aspects(pickle.loads(pickle.dumps(named))) == RIGHT
    others = spacy.load(tmp_path, config={"components.tasd_detector.aspects": ["cost"]})
    assert aspects(others, TEXTS[1:2]) == [["cost"]]


def test_a_bare_component_outlives_its_file(tmp_path):
    file = tmp_path / "aspects.yaml"
    file.write_text("sound:\nprice: cost in $\ndelivery:\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("tasd_detector", config={"aspects": str(file)})
    assert aspects(nlp, TEXTS[:3]) == RIGHT[:3]
    nlp.to_disk(tmp_path / "saved")
    file.unlink()
    assert aspects(spacy.load(tmp_path / "saved"), TEXTS[:3]) == RIGHT[:3]


@pytest.mark.parametrize(
    ("setting", "message"),
    [([], "empty"), (["a", "A"], "twice"), ({"v2.0": ""}, "as a list")],
)
def test_mistakes_in_the_config_show_at_once(setting, message):
    with pytest.raises(UsageError, match=message):
        spacy.blank("en").add_pipe("tasd_detector", config={"aspects": setting})


def test_a_trained_pipeline_says_that_it_takes_no_names(tiny_model):
    with pytest.raises(UsageError, match="cannot take aspects by name"):
        spacy.load(tiny_model, config={"components.tasd_detector.aspects": ["price"]})


def test_training_goes_on_from_the_names(tmp_path):
    records = [
        {"text": "The lamp is ugly.", "opinions": [label("lamp", "K7", "negative", "ugly")]},
        {"text": "The price is fair.", "opinions": [label("price", "price", "positive", "fair")]},
    ]
    data = write_jsonl(tmp_path / "data.jsonl", records)
    job = Job(data, tmp_path, data, epochs=12, base="ready", aspects="sound,price,delivery")
    nlp = spacy.load(train(job, print))
    assert aspects(nlp, ["The lamp is ugly.", *TEXTS[:3]]) == [["K7"], *RIGHT[:3]]


def test_a_given_span_is_judged_itself(ready):
    doc = ready.make_doc("I bought it at Tesco on Friday, and Philips has terrible support.")
    spans = [Span(doc, at, at + 1) for at in (4, 9)]
    (opinions,) = ready.get_pipe("tasd_detector").judge([doc], [spans])
    assert [(op.target.text, op.polarity) for op in opinions] == [("Philips", "negative")]

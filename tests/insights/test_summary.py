import numpy as np
import pytest

from spacy_absa.insights.columns import group_values
from spacy_absa.insights.grouping import GENERAL_ASPECTS
from spacy_absa.insights.spelling import merge_spellings
from spacy_absa.insights.tables import all_tables, theme_table
from spacy_absa.ready.phrases import phrase_vectors
from tests.report.reviews import CAFE, alike, review, summary_of, survey_of
from tests.samples import label, without


def rows(table, *columns):
    return list(table[list(columns)].round(1).itertuples(index=False, name=None))


def test_every_row_is_counted_once():
    survey = survey_of([*CAFE, {"text": "Not analysed."}, CAFE[2]], date="day")
    assert survey.rows == {
        "with opinions": 7,
        "without opinions": 1,
        "empty": 1,
        "failed": 1,
        "unanalysed": 1,
    }
    assert (survey.repeats, survey.undated) == (1, 1)


def answers(texts, **record):
    """One respondent's answers, which complain of the parking wherever they name it."""
    parking = [label("parking", "location", "negative")]
    return [
        {"question": question, "text": text, "opinions": parking * ("parking" in text), **record}
        for question, text in zip(("Cons", "Advice"), texts, strict=True)
    ]


@pytest.mark.parametrize(
    "record", [lambda n: {"id": n}, lambda n: {"meta": {"site": n // 2}}, lambda n: {}]
)
def test_a_respondent_counts_once_and_short_answers_are_no_repeats(record):
    texts = [("parking", "more parking")] * 3 + [("", "parking"), ("", "")]
    summary = summary_of([r for n, each in enumerate(texts) for r in answers(each, **record(n))])
    assert (summary.survey.respondents, summary.survey.repeats) == (5, 0)
    assert rows(theme_table(summary), "mentions", "reviews", "different_reviews") == [(7, 4, 4)]


@pytest.mark.parametrize(("times", "different"), [(49, 49), (50, 1)])
def test_what_the_form_filled_in_is_a_repeat(times, different):
    summary = summary_of(answers(("No parking reply", "No parking reply")) * times)
    assert rows(theme_table(summary), "reviews", "different_reviews") == [(times, different)]


def test_what_the_form_filled_in_joins_no_theme():
    unanswered = review("No reply", label(None, "service", "negative", "No reply"))
    records = [unanswered | {"question": question} for question in ("Why?", "What else?")] * 50
    records += alike(9, "staff", "service", "negative", "rude")
    themes = summary_of(records, embed=phrase_vectors).grouping.themes
    assert [theme == "other" for theme in themes] == [True] * 100 + [False] * 9


def test_one_complaint_in_many_words_is_one_theme():
    sounds = [("sound", "tinny"), ("bass", "weak"), ("volume", "too low"), ("audio", "muffled")]
    records = [r for name, word in sounds for r in alike(4, name, "quality", "negative", word)]
    records += [review("Sounds tinny.", label(None, "quality", "negative", "Sounds tinny"))]
    records += alike(6, "price", "price", "negative", "too high")
    records += alike(30, "product", "overall", "negative", "terrible")
    assert rows(theme_table(summary_of(records, embed=phrase_vectors)), "mentions") == [
        (30,),
        (17,),
        (6,),
    ]


def test_answers_that_stand_apart_need_an_id():
    def respondents(*records):
        by_question = zip(*(answers(("a", "b"), **record) for record in records), strict=True)
        return survey_of([each for part in by_question for each in part]).respondents

    assert respondents({"id": 0}, {"id": 1}) == 2
    assert respondents({"meta": {"site": 0}}, {"meta": {"site": 1}}) == 4


def test_a_respondent_repeats_another_only_in_all_answers():
    long = "There is never any parking near the office."
    records = [*answers((long, "Build some.")) * 2, *answers((long, "Move."))]
    summary = summary_of(records)
    assert (summary.survey.repeats, theme_table(summary).different_reviews[0]) == (1, 2)


def test_the_question_is_a_group_unless_the_user_has_such_a_column():
    def groups(**meta):
        summary = summary_of(answers(("parking", "parking"), meta=meta), by=["question"])
        return [(facet.labels, facet.compared) for facet in summary.facets]

    assert groups() == [(["Advice", "Cons"], True)]
    assert groups(Question="7b") == [(["7b"], True), (["Advice", "Cons"], False)]


def test_the_tables():
    tables = all_tables(summary_of(CAFE, by=["SHOP"], date="day"))
    assert rows(tables["Themes"], "theme", "mentions", "negative", "neutral", "net") == [
        ("food", 4, 1, 1, 25),
        ("service", 2, 2, 0, -100),
        ("price", 1, 1, 0, -100),
    ]
    assert rows(tables["Targets"], "target", "mentions") == [("pizza", 4), ("waiters", 2)]
    assert ("food", "positive", "great", 2) in rows(
        tables["Words"], "theme", "polarity", "words", "mentions"
    )
    assert rows(tables["Groups"], "column", "group", "theme", "net")[:4] == [
        ("shop", "North", "(all)", 33.3),
        ("shop", "North", "food", 100),
        ("shop", "North", "service", -100),
        ("shop", "South", "(all)", -75),
    ]
    trend = tables["Trend"].query("theme == '(all)'")
    assert rows(trend, "period", "mentions", "net") == [
        ("Jan 2024", 3, 33.3),
        ("Mar 2024", 3, -66.7),
    ]


def test_the_range_is_wilsons():
    """Eight of ten gives 49.0% to 94.3%."""
    records = alike(8, "tea", "food", "positive", "good") + alike(
        2, "tea", "food", "negative", "bad"
    )
    assert rows(theme_table(summary_of(records)), "net_low", "net_high") == [(-2.0, 88.7)]


def test_the_general_aspects_are_the_ready_models(ready):
    assert set(ready.get_pipe("tasd_detector").aspects) == GENERAL_ASPECTS


@pytest.mark.parametrize(
    ("records", "basis"),
    [
        (CAFE[:6], "aspects"),
        (alike(3, "bill", "price", "negative", "high"), "meaning"),
        (alike(200, "bill", "price", "negative", "high"), "aspects"),
        (without(CAFE[:6], "aspect"), "meaning"),
        (without(alike(3, "bill", "price", "negative", "high"), "target"), "aspects"),
        (
            [review("Die Rechnung war viel zu hoch.", label("Rechnung", None, "negative"))],
            "targets",
        ),
    ],
)
def test_themes_are_her_own_aspects_or_else_by_meaning(records, basis):
    summary = summary_of(records, embed=lambda texts: np.eye(len(texts), 384, dtype="f"))
    assert summary.grouping.basis == basis


@pytest.mark.parametrize(
    "names",
    [
        ("battery", "Batteries", "battry"),
        ("ambience", "ambiance"),
        ("flavor", "flavours"),
        ("wifi", "Wi-Fi", "wi fi"),
        ("cafe", "café", "cafe\u0301"),
        ("restaurant", "restuarant"),
        ("momo", "momos"),
    ],
)
def test_spellings_of_one_name_take_the_commonest(names):
    counts = dict.fromkeys(names, 1) | {names[0]: 5}
    assert set(merge_spellings(counts).values()) == {names[0]}


@pytest.mark.parametrize(
    "names",
    [
        ("shipping", "shopping"),
        ("dessert", "desert"),
        ("batter", "butter"),
        ("package", "packaging"),
        ("iPhone 12", "iPhone 13"),
        ("water", "waiter"),
        ("Tasche", "Tische"),
        ("Kasse", "Klasse"),
        ("pasta", "pista"),
        ("masala", "marsala"),
        ("Eis", "Ei"),
        ("Xperia", "Xperio"),
        ("服务", "服装"),
    ],
)
def test_different_things_stay_apart(names):
    assert merge_spellings({names[0]: 50, names[1]: 1}) == {name: name for name in names}


def test_the_english_dictionary_has_no_say_in_other_languages():
    def targets(sentence, *names):
        opinions = [(sentence.format(name), label(name, "food", "positive")) for name in names]
        return list(summary_of([review(*each) for each in opinions]).opinions.target.unique())

    assert targets("The {} was really good.", "battery", "battery", "battry") == ["battery"]
    assert len(targets("Unsere {} war wirklich schön.", "Butter", "Butter", "Buter")) == 2
    assert targets("Nos gustaron mucho sus {}.", "platos", "platos", "Plato") == ["platos"]


def test_numbers_group_by_value_and_in_order():
    label_of, order = group_values(["10", "4.0", "4", "4,5", "2", "Like", ""])
    assert order == ["2", "4", "4.5", "10", "(no value)", "Like"]
    assert label_of["4.0"] == "4"
    assert group_values(["007", "7", "008"]).label_of == {"007": "007", "7": "7", "008": "008"}


def test_months_are_not_grouped_as_measurements():
    months = [f"{year}.{month}" for year in (2023, 2024) for month in range(1, 13)]
    label_of, order = group_values(reversed(months))
    assert (label_of["2024.1"], label_of["2024.10"]) == ("Jan 2024", "Oct 2024")
    assert order == [label_of[month] for month in months]
    assert group_values(["2024.1", "2024.11"]).order == ["Jan 2024 or Oct 2024", "Nov 2024"]


def test_case_spacing_and_composed_accents_make_one_group():
    names = ["Le Café", "Le Café", " le  cafe\u0301"]
    records = [alike(1, "tea", "food", "positive", "good", shop=name)[0] for name in names]
    assert summary_of(records, by=["shop"]).facets[0].labels == ["Le Café"]


def test_measurements_group_into_ranges():
    label_of, order = group_values(f"{n}.5" for n in range(50))
    assert (label_of["12.5"], len(order)) == ("10 to under 15", 10)


@pytest.mark.parametrize(
    "foreign", ["停车位太少了而且收费很高", "Nunca hay aparcamiento cerca de ninguna oficina."]
)
def test_opinions_in_a_mixed_file_are_not_grouped_as_english(foreign):
    records = alike(40, "parking", "location", "negative", "really very hard to find at weekends")
    assert summary_of(records, embed=phrase_vectors).grouping.basis == "meaning"
    records += [review(foreign, label(None, "location", "negative"))] * 5
    assert summary_of(records, embed=phrase_vectors).grouping.basis == "aspects"


def test_a_users_own_overall_is_a_verdict_and_not_a_thing_to_fix():
    records = alike(9, "kettle", "Overall", "negative", "awful")
    records += alike(3, "lid", "build", "negative", "flimsy")
    assert summary_of(records, embed=phrase_vectors).vague == ["Overall", "other"]

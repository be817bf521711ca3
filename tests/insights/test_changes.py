import pandas as pd
import pytest
from scipy.stats import hypergeom
from statsmodels.stats.contingency_tables import StratifiedTable

from benchmarks import report_trials
from spacy_absa.insights.shifts import measure_shifts
from tests.report.reviews import alike, summary_of

MONTHS = [f"2024-{month:02}" for month in range(1, 13)]


def visits(shop, months, liked, disliked, target="chairs", theme="comfort"):
    return [
        record
        for day in months
        for count, polarity in ((liked, "positive"), (disliked, "negative"))
        for record in alike(count, target, theme, polarity, polarity, shop=shop, day=day)
    ]


def changes(records, by=("shop",), **columns):
    return summary_of(records, by, "day", **columns).changes


def shifts(tables):
    """Each table counts a stratum's late and early people with the value 1, and with 0."""
    people = [
        {"key": 0, "stratum": stratum, "late": late, "value": value}
        for stratum, table in enumerate(tables)
        for late, counts in zip((True, False), table, strict=True)
        for value, count in zip((1.0, 0.0), counts, strict=True)
        for _ in range(count)
    ]
    return measure_shifts(pd.DataFrame(people), ["key"]).iloc[0]


def test_the_chance_is_that_of_cochran_mantel_and_haenszel():
    tables = [[[30, 20], [22, 28]], [[9, 31], [5, 35]]]
    chance = StratifiedTable(tables).test_null_odds(correction=True).pvalue
    assert shifts(tables).rise == pytest.approx(chance / 2)


def test_a_rare_complaint_is_no_surer_than_the_exact_test_says():
    exact = hypergeom.sf(4, 1000, 6, 150)
    assert exact < shifts([[[5, 145], [1, 849]]]).rise < exact * 4


def test_new_branches_do_not_hide_a_fall_in_the_old():
    records = visits("Old", MONTHS[:6], 8, 2) + visits("Old", MONTHS[6:], 3, 7)
    records += visits("New", MONTHS[6:], 60, 0)
    found = changes(records)
    assert found.found[0][:5] == ("worse", "comfort", 6, pytest.approx(60), pytest.approx(-40))
    assert "better" not in [change.kind for change in found.found]
    assert [(mix.column, mix.came, mix.went) for mix in found.mixes] == [("shop", 1, 0)]


def test_branches_that_move_apart_are_each_listed():
    records = visits("A", MONTHS[:6], 9, 1) + visits("A", MONTHS[6:], 3, 7)
    records += visits("B", MONTHS[:6], 3, 7) + visits("B", MONTHS[6:], 9, 1)
    found = {(change.kind, change.group) for change in changes(records).found}
    assert found == {("worse", "A"), ("better", "B")}


@pytest.mark.parametrize(
    ("earlier", "theme", "kind", "target"),
    [(0, "hygiene", "new", None), (1, "hygiene", "rising", None), (0, "comfort", "new", "bugs")],
)
def test_complaints_that_are_new_or_rising_lately(earlier, theme, kind, target):
    records = visits("A", MONTHS, 20, 20) + visits("A", MONTHS[:2], 0, earlier, "bugs", theme)
    records += visits("A", MONTHS[-1:], 0, 9, "bugs", theme)
    assert [(each.kind, each.theme, each.target) for each in changes(records).found] == [
        (kind, theme, target)
    ]


def test_one_review_posted_many_times_is_no_change():
    copied = visits("A", MONTHS[-1:], 0, 1, "very old and very badly worn chairs") * 60
    assert changes(visits("A", MONTHS, 15, 3) + copied).found == []


def test_a_change_of_question_is_no_change_of_opinion():
    def asked(question, *counts):
        return [record | {"question": question} for record in visits("A", *counts)]

    records = asked("Pros", MONTHS[:6], 18, 2) + asked("Pros", MONTHS[6:], 9, 1)
    found = changes(records + asked("Cons", MONTHS[6:], 1, 19), by=())
    assert (found.found, [mix.column for mix in found.mixes]) == ([], ["question"])


def test_comparing_by_the_rating_does_not_hide_a_fall():
    records = visits("A", MONTHS[:6], 8, 2) + visits("A", MONTHS[6:], 2, 8)
    for record in records:
        record["meta"]["stars"] = 5 if "positive" in record["text"] else 1
    assert changes(records, by=["stars"], rating="stars").found[0].kind == "worse"


def test_simulated_files():
    quiet = [report_trials.steady(seed, seed % 2 == 1, reviews=500).changes for seed in range(6)]
    assert sum(bool(each.found) for each in quiet) <= 1
    assert [bool(each.mixes) for each in quiet] == [False, True] * 3
    assert all(all(report_trials.fall_trial(0.65, 0.35, seed).values()) for seed in range(3))

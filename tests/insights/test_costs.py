import numpy as np
import pytest

from benchmarks import report_trials
from spacy_absa.errors import UsageError
from tests.report.reviews import alike, summary_of


def rated(liked, disliked):
    """Six reviews with each rating, which praise or complain."""
    moods = [(rating, "positive") for rating in liked] + [(each, "negative") for each in disliked]
    return [r for n, mood in moods for r in alike(6, "tea", "drinks", mood, "so", stars=n)]


@pytest.mark.parametrize(
    ("liked", "disliked", "scale", "left_out"),
    [
        ([5, "4,5", "4.0"], [1, 2, ""], (1, 5, 5), []),
        (["5 stars", "4/5", "★★★★☆"], ["Rated 1 out of 5", "Like", 0], (1, 5, 5), ["0", "Like"]),
        (["1 - Very good", 1, 2, 7], [4, 5, 6], (1, 5, 1), ["6", "7"]),
        ([5, 4, 9], [1, 2, 99, -1], (1, 5, 5), ["-1", "9", "99"]),
        ([10, 9, 8], [0, 3, 99], (0, 10, 10), ["99"]),
        ([10, 7], [0, 1, 2, 3], (0, 10, 10), []),
        ([0, 1], [9, 10], (0, 10, 0), []),
    ],
)
def test_the_scale_its_best_end_and_codes_off_it(liked, disliked, scale, left_out):
    summary = summary_of(rated(liked, disliked), rating="stars")
    found = summary.scale
    assert (found.lowest, found.highest, found.best, found.shown) == (*scale, True)
    assert sorted(found.left_out) == left_out
    assert summary.costs.cost[0] > 1


def test_a_best_end_that_the_opinions_do_not_show_is_said_to_be_assumed():
    scale = summary_of(rated([2, 4], [2, 4]), rating="stars").scale
    assert "5 is best, though" in scale.describe()


def test_percentages_are_refused():
    with pytest.raises(UsageError, match=r"'stars' does not hold ratings.*'80' is neither"):
        summary_of(rated([80, 100], [5]), rating="stars")


def test_a_lone_theme_costs_the_difference_of_the_means():
    (cost,) = summary_of(rated([5, 4], [1, 2, 3]), rating="stars").costs.itertuples()
    assert (cost.cost, cost.share, cost.total) == pytest.approx((2.5, 60, 1.5))
    assert cost.low < cost.cost < cost.high


def test_a_poor_branch_is_not_blamed_on_what_is_mentioned_there():
    records = [
        record
        for shop, stars, complaining in (("A", 2, 18), ("A", 1, 18), ("B", 5, 2), ("B", 4, 2))
        for count, polarity in ((complaining, "negative"), (20 - complaining, "neutral"))
        for record in alike(count, "car park", "parking", polarity, "full", shop=shop, stars=stars)
    ]
    assert summary_of(records, rating="stars").costs.cost[0] == pytest.approx(2.4)
    assert summary_of(records, ["shop"], rating="stars").costs.cost[0] == pytest.approx(0)


def test_planted_costs_are_found():
    runs = [report_trials.rated(seed).costs.set_index("theme") for seed in range(5)]
    assert [costs.index[0] for costs in runs] == [report_trials.COSTLIEST] * 5
    held = [
        costs.low[theme] <= truth <= costs.high[theme]
        for costs in runs
        for theme, (_, truth) in report_trials.COSTS.items()
    ]
    assert np.mean(held) >= 0.85
    assert max((costs.high - costs.low).max() for costs in runs) < 1

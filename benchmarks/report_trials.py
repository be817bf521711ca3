"""Whether the report finds just what was planted: `python -m benchmarks.report_trials`.

Each trial simulates the results of one file, and asks the report's own code.
"""

import random
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from functools import partial

import typer

from spacy_absa.data.record import Label, Record, Row
from spacy_absa.insights.summary import Summary
from spacy_absa.insights.survey import Columns, take_survey

from .processes import RESULTS, save

# How often each theme is complained about, and the points of 10 that it costs.
COSTS = {
    "waiting": (0.3, 0.6),
    "food": (0.2, 1.2),
    "hygiene": (0.06, 2.0),
    "prices": (0.25, 0.0),
    "staff": (0.15, 1.0),
    "noise": (0.1, 0.3),
}
THEMES = list(COSTS)
COSTLIEST = "hygiene"
FALLING = "staff"


def _opinion(theme: str, positive: bool, chance: random.Random) -> Label:
    target = f"{theme} {chance.randrange(4)}"
    return {"target": target, "aspect": theme, "polarity": "positive" if positive else "negative"}


def _day(late: bool, chance: random.Random) -> str:
    return str(date(2025, 7 if late else 1, 1) + timedelta(weeks=chance.randrange(26)))


def _summary(reviews: Iterable[tuple[dict[str, object], list[Label]]], columns: Columns) -> Summary:
    records: Iterator[Record] = (
        {"text": f"Visit {number}.", "meta": meta, "opinions": opinions}
        for number, (meta, opinions) in enumerate(reviews)
    )
    return Summary(take_survey((Row("", record) for record in records), "trial", columns))


def rated(seed: int, reviews: int = 1000) -> Summary:
    """On a bad day every complaint is likelier, so a plain mean would blame prices too."""
    chance = random.Random(seed)

    def review() -> tuple[dict[str, object], list[Label]]:
        trouble = chance.choice((0.3, 1.7))
        blamed = [theme for theme in THEMES if chance.random() < COSTS[theme][0] * trouble]
        praised = [theme for theme in THEMES if theme not in blamed and chance.random() < 0.2]
        merit = 7.5 - sum(COSTS[theme][1] for theme in blamed) + 0.1 * len(praised)
        opinions = [_opinion(theme, theme in praised, chance) for theme in blamed + praised]
        return {"score": round(merit + chance.uniform(-2, 2))}, opinions

    return _summary((review() for _ in range(reviews)), Columns(rating="score"))


def steady(seed: int, new_branches: bool, reviews: int = 1000) -> Summary:
    """No branch ever changes. New ones are far better liked than the old."""
    chance = random.Random(seed)
    liked = [0.4, 0.5, 0.3, 0.6, *[0.9] * 6]

    def review(late: bool) -> tuple[dict[str, object], list[Label]]:
        weights = [4, 1, 1, 4, *[2] * 6] if late and new_branches else [1, 4, 4, 1, *[0] * 6]
        (branch,) = chance.choices(range(len(liked)), weights)
        # One writer's opinions go together.
        mood = liked[branch] + chance.uniform(-0.3, 0.3)
        themes = chance.choices(
            THEMES, [share for share, _ in COSTS.values()], k=chance.randint(1, 3)
        )
        opinions = [_opinion(theme, chance.random() < mood, chance) for theme in themes]
        return {"branch": f"Branch {branch}", "day": _day(late, chance)}, opinions

    return _summary((review(n % 2 == 1) for n in range(reviews)), Columns(("branch",), "day"))


def falling(seed: int, before: float, after: float) -> Summary:
    """Each theme has 200 mentions a side. One's share of praise goes from `before` to `after`."""
    chance = random.Random(seed)
    reviews: list[tuple[dict[str, object], list[Label]]] = []
    for late, share in [(False, before), (True, after)] * 200:
        for themes in (THEMES[:3], THEMES[3:]):
            liked = [chance.random() < (share if theme == FALLING else 0.6) for theme in themes]
            opinions = [_opinion(*pair, chance) for pair in zip(themes, liked, strict=True)]
            reviews.append(({"branch": chance.choice("ABCD"), "day": _day(late, chance)}, opinions))
    return _summary(reviews, Columns(("branch",), "day"))


def cost_trial(seed: int) -> dict[str, bool]:
    costs = rated(seed).costs.set_index("theme")
    low, high = costs.low[COSTLIEST], costs.high[COSTLIEST]
    return {
        "The costliest theme comes first": costs.index[0] == COSTLIEST,
        "Its 95% interval holds the truth": low <= COSTS[COSTLIEST][1] <= high,
    }


def steady_trial(seed: int) -> dict[str, bool]:
    same, mixed = (steady(seed, new_branches).changes for new_branches in (False, True))
    return {
        "Nothing changes, and a change is announced": bool(same.found or same.mixes),
        "Only the mix changes, and a change of opinion is announced": bool(mixed.found),
        "Only the mix changes, and the page says so": bool(mixed.mixes),
    }


def fall_trial(before: float, after: float, seed: int) -> dict[str, bool]:
    found = falling(seed, before, after).changes.found
    name = f"Praise falls from {before:.0%} to {after:.0%} (net {200 * before - 100:+.0f} to "
    announced = any(change.theme == FALLING and change.kind == "worse" for change in found)
    return {f"{name}{200 * after - 100:+.0f}), and it is announced": announced}


TRIALS: list[Callable[[int], dict[str, bool]]] = [
    cost_trial,
    steady_trial,
    *(partial(fall_trial, *shares) for shares in ((0.65, 0.35), (0.9, 0.75), (0.65, 0.5))),
]


def times_true(trial: Callable[[int], dict[str, bool]], runs: int) -> dict[str, int]:
    outcomes = [trial(seed) for seed in range(runs)]
    return {name: sum(bool(outcome[name]) for outcome in outcomes) for name in outcomes[0]}


def main(runs: int = 200) -> None:
    counts = {name: count for trial in TRIALS for name, count in times_true(trial, runs).items()}
    save({"runs": runs, "counts": counts}, RESULTS / "report/trials.json")
    print(*(f"{name}: {count} of {runs}" for name, count in counts.items()), sep="\n")


if __name__ == "__main__":
    typer.run(main)

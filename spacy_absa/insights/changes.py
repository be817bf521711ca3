"""What changed over time, by more than chance and with like compared to like."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from .facets import Facet
from .shifts import measure_shifts

# Where nothing changed, the chance that each kind of test announces anything. They sum to 5%.
_CHANCE_OF_THEMES, _CHANCE_OF_GROUPS = 0.04, 0.004
_CHANCE_OF_RISING_THEMES = _CHANCE_OF_RISING_TARGETS = 0.003
# A fall that goes unseen costs more than a rise, so it gets more of that chance.
_SHARE_OF_FALLS = 0.75
_FEWEST_A_SIDE = 10
_FEWEST_COMPLAINTS = 5
_LATELY_SHARE = 0.15
_BETTER_TURN = 1.5
_CHANCE_OF_MIX, _SMALLEST_MIX_SHIFT = 0.001, 0.1


class Change(NamedTuple):
    """A theme before the period `turn`, and from then on.

    For "worse" and "better" the figures are net sentiment. For "new" and "rising" they are the
    percentage of reviews that complain.
    """

    kind: str
    theme: str
    turn: int
    before: float
    after: float
    target: str | None = None
    column: str | None = None
    group: str | None = None


class Mix(NamedTuple):
    """`group` is the one whose percentage of the reviews moved most."""

    column: str
    turn: int
    came: int
    went: int
    group: str
    before: float
    after: float


@dataclass
class Changes:
    """`turns` are the periods that were compared with those before. None may be comparable."""

    turns: list[int]
    found: list[Change]
    mixes: list[Mix]


def find_changes(people: pd.DataFrame, opinions: pd.DataFrame, facets: list[Facet]) -> Changes:
    """`people` has a `period`, a `stratum` and each facet's key, and `opinions` a `person`,
    `theme`, `target` and `sign`.
    """
    people = people[people.period >= 0]
    if people.period.nunique() < 2:
        return Changes([], [], [])
    opinions = opinions[opinions.person.isin(people.index)]
    middle = (people.period.min() + people.period.max() + 1) // 2
    turns = _choose_turns(people, middle)
    shifted = ((_mix(people, facet, turn) for turn in turns or [middle]) for facet in facets)
    mixes = [mix for each in shifted if (mix := next(filter(None, each), None))]
    if not turns:
        return Changes([], [], mixes)
    rated = opinions.groupby(["theme", "person"], observed=True).sign.mean().dropna()
    values = rated.reset_index(name="value").join(people, on="person")
    found = _moves(values, turns, _CHANCE_OF_THEMES)
    explained = {(change.theme, change.kind) for change in found}
    compared = [facet for facet in facets if facet.compared and len(facet.labels) > 1]
    for facet in compared:
        moves = _moves(values, turns, _CHANCE_OF_GROUPS / len(compared), facet)
        found += [change for change in moves if (change.theme, change.kind) not in explained]
    complaints = opinions[opinions.sign < 0]
    found += _rising(people, complaints, ["theme"], _CHANCE_OF_RISING_THEMES)
    rising = {change.theme for change in found if change.kind in ("new", "rising")}
    targets = _rising(people, complaints, ["theme", "target"], _CHANCE_OF_RISING_TARGETS)
    found += [change for change in targets if change.theme not in rising]
    return Changes(turns, found, mixes)


def _choose_turns(people: pd.DataFrame, middle: int) -> list[int]:
    """The middle of the time, and the turn with most to compare if that has far more.

    No opinion has a say in this, or the choice would itself be a search for luck.
    """
    counts = people.groupby(["stratum", "period"]).size().unstack(fill_value=0)
    before = counts.reindex(columns=range(people.period.max() + 1), fill_value=0).cumsum(axis=1)
    pairs = (
        before.mul(1 - before.div(counts.sum(axis=1), axis=0))
        .sum()
        .rename(lambda period: period + 1)
    )
    turns = [middle] if pairs[middle] else []
    if pairs.max() > _BETTER_TURN * pairs[middle]:
        turns.append(int(pairs.index[int(pairs.argmax())]))
    return sorted(turns)


def _moves(
    values: pd.DataFrame, turns: list[int], chance: float, facet: Facet | None = None
) -> list[Change]:
    keys = ["theme", facet.key] if facet else ["theme"]
    tests = pd.concat(
        measure_shifts(values.assign(late=values.period >= turn), keys).assign(turn=turn)
        for turn in turns
    ).reset_index()
    tests = tests[np.minimum(tests.n_before, tests.n_after) >= _FEWEST_A_SIDE]
    chances = np.minimum(tests.fall / _SHARE_OF_FALLS, tests.rise / (1 - _SHARE_OF_FALLS))
    clear = _clear(tests, chances, chance).drop_duplicates(keys)
    return [
        Change(
            "worse" if test["after"] < test["before"] else "better",
            test["theme"],
            test["turn"],
            100 * test["before"],
            100 * test["after"],
            column=facet.name if facet else None,
            group=facet.labels[test[facet.key]] if facet else None,
        )
        for test in clear.to_dict("records")
    ]


def _rising(
    people: pd.DataFrame, complaints: pd.DataFrame, keys: list[str], chance: float
) -> Iterator[Change]:
    turn = _lately(people.period)
    everyone = people.assign(late=people.period >= turn)
    values = complaints[[*keys, "person"]].dropna().drop_duplicates()
    values = values[values.groupby(keys, observed=True).transform("size") >= _FEWEST_COMPLAINTS]
    values = values.join(everyone, on="person").assign(value=1.0)
    known = values.groupby(keys, observed=True).period.min().rename("first")
    tests = measure_shifts(values, keys, everyone).join(known).reset_index()
    for test in _clear(tests, tests.rise, chance).to_dict("records"):
        kind = "new" if test["first"] >= turn else "rising"
        before, after = 100 * test["before"], 100 * test["after"]
        yield Change(kind, test["theme"], turn, before, after, test.get("target"))


def _lately(periods: pd.Series) -> int:
    """The first of the last periods: enough for a share of the reviews, and a quarter at most."""
    last = periods.max()
    earliest = last + 1 - max(1, (last + 1) // 4)
    return int(max(earliest, periods.quantile(1 - _LATELY_SHARE, interpolation="lower")))


def _clear(tests: pd.DataFrame, chances: pd.Series | np.ndarray, allowed: float) -> pd.DataFrame:
    """The tests that pass with Bonferroni's allowance for their number, the clearest first."""
    passed = chances * len(tests) < allowed
    return tests.assign(chance=chances)[passed].sort_values("chance", kind="stable")


def _mix(people: pd.DataFrame, facet: Facet, turn: int) -> Mix | None:
    counts = people.groupby([facet.key, people.period >= turn]).size().unstack(fill_value=0)
    before, after = (100 * counts[side] / counts[side].sum() for side in counts)
    moved = (after - before).abs()
    if moved.sum() / 200 < _SMALLEST_MIX_SHIFT or chi2_contingency(counts).pvalue > _CHANCE_OF_MIX:
        return None
    most = int(moved.idxmax())
    came, went = (int((share == 0).sum()) for share in (before, after))
    return Mix(facet.name, int(turn), came, went, facet.labels[most], before[most], after[most])

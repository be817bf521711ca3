"""Reading a column of ratings: its scale, which end is best, and the codes that are off it."""

import re
from collections import Counter
from dataclasses import dataclass

import pandas as pd
from scipy.stats import spearmanr

from ..errors import UsageError

_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_STAR = re.compile("[★⭐]")
_DIRECTION_CHANCE = 0.05


@dataclass
class Scale:
    """`shown` tells whether the opinions show the best end. If not, it is taken to be the top."""

    lowest: int
    highest: int
    best: int
    shown: bool
    left_out: Counter[str]

    @property
    def unit(self) -> str:
        return "stars" if self.best == self.highest == 5 else "points"

    def describe(self) -> str:
        why = "as the opinions show" if self.shown else "though the opinions are too few to show it"
        said = f"Ratings run from {self.lowest} to {self.highest}, and {self.best} is best, {why}."
        codes = [f"“{code[:40]}” ({count:,})" for code, count in self.left_out.most_common(5)]
        more = " and others" * (len(self.left_out) > len(codes))
        return f"{said} Left out as off the scale: {', '.join(codes)}{more}." if codes else said


def read_ratings(written: pd.Series, moods: pd.Series, where: str) -> tuple[pd.Series, Scale]:
    """The number of each rating on the scale. `moods` holds the net sentiment of its review."""
    numbers = written.map({text: _number(text) for text in written.unique()}).astype(float)
    if _runs_to_ten(numbers):
        lowest, highest, ratings = 0, 10, numbers.where(numbers.between(0, 10))
    else:
        lowest, highest, ratings = 1, 5, numbers.where(numbers.between(0.5, 5))
    left_out = Counter(written[ratings.isna() & (written != "")])
    if left_out.total() >= ratings.count():
        example = f" {left_out.most_common(1)[0][0][:80]!r} is neither." if left_out else ""
        raise UsageError(f"{where} does not hold ratings of 1 to 5 or 0 to 10.{example}")
    both = pd.DataFrame({"rating": ratings, "mood": moods}).dropna()
    trend = spearmanr(both.rating, both.mood) if both.nunique().min() > 1 else None
    shown = bool(trend and trend.pvalue < _DIRECTION_CHANCE)
    best = lowest if trend and shown and trend.statistic < 0 else highest
    return ratings, Scale(lowest, highest, best, shown, left_out)


def _number(text: str) -> float | None:
    """The first number, as in "4,5", "4/5" and "Rated 4 out of 5", or else the stars drawn."""
    if found := _NUMBER.search(text):
        return float(found[0].replace(",", "."))
    return len(_STAR.findall(text)) or None


def _runs_to_ten(numbers: pd.Series) -> bool:
    """Surveys of five steps use a few higher numbers for "don't know" and "not asked"."""
    high = numbers[numbers.between(5, 10, inclusive="right")]
    steps = set(high.round())
    return len(high) > numbers.between(0, 5).sum() or len(steps) > 3 or {10} < steps

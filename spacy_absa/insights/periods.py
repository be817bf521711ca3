"""Cutting a range of dates into days, weeks, months, quarters or years."""

from collections.abc import Callable, Collection, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from .dates import spell_date

_FEWEST_PERIODS, _MOST_PERIODS = 6, 26
_REVIEWS_A_PERIOD = 20


class _Unit(NamedTuple):
    """Periods are numbered without gaps."""

    name: str
    number: Callable[[date], int]
    label: Callable[[int], str]


_UNITS = (
    _Unit("day", date.toordinal, lambda n: spell_date(date.fromordinal(n))),
    _Unit(
        "week",
        lambda day: (day.toordinal() - 1) // 7,
        lambda n: spell_date(date.fromordinal(n * 7 + 1)),
    ),
    _Unit(
        "month",
        lambda day: day.year * 12 + day.month - 1,
        lambda n: f"{date(n // 12, n % 12 + 1, 1):%b %Y}",
    ),
    _Unit(
        "quarter",
        lambda day: day.year * 4 + (day.month - 1) // 3,
        lambda n: f"Q{n % 4 + 1} {n // 4}",
    ),
    _Unit("year", lambda day: day.year, str),
)


class Periods(NamedTuple):
    """`labels` are in order and include periods without reviews."""

    unit: str
    labels: list[str]
    label_of: dict[date, str]


def cut_into_periods(dates: Sequence[date]) -> Periods:
    """The shortest unit that gives few enough periods, with enough reviews in each.

    The earliest and latest 1% of dates have no say, so that a stray one cannot turn months into
    years. Where they do not fit, they share a period at that end.
    """
    ordered = sorted(dates)
    stray = len(ordered) // 100
    most = min(max(len(ordered) // _REVIEWS_A_PERIOD, _FEWEST_PERIODS), _MOST_PERIODS)
    for unit in _possible_units(set(ordered)):
        first, last = unit.number(ordered[stray]), unit.number(ordered[-1 - stray])
        if last - first < most:
            break
    if unit.number(ordered[-1]) - unit.number(ordered[0]) < most:
        first, last = unit.number(ordered[0]), unit.number(ordered[-1])
    first = max(first, last - _MOST_PERIODS + 1)

    def label(number: int) -> str:
        if number < first:
            return "Earlier"
        return "Later" if number > last else unit.label(number)

    label_of = {day: label(unit.number(day)) for day in set(ordered)}
    labels = [label_of[ordered[0]], *map(label, range(first, last + 1)), label_of[ordered[-1]]]
    return Periods(unit.name, list(dict.fromkeys(labels)), label_of)


def calendar_spans(dates: Collection[date]) -> dict[str, dict[str, tuple[date, date]]]:
    """For months, quarters and years: each one's first and last date, the latest first."""
    spans: dict[str, dict[str, tuple[date, date]]] = {}
    for unit in _possible_units(set(dates))[-3:]:
        spans[unit.name] = {}
        for number, days in groupby(sorted(dates, reverse=True), unit.number):
            last, *earlier = days
            spans[unit.name][unit.label(number)] = min(earlier, default=last), last
    return spans


def _possible_units(dates: set[date]) -> Sequence[_Unit]:
    """A column of months or of years says nothing about shorter periods."""
    if any(day.day > 1 for day in dates):
        return _UNITS
    return _UNITS[2:] if any(day.month > 1 for day in dates) else _UNITS[-1:]

"""What the reviews can be filtered by: the named columns, the question and the rating."""

from collections.abc import Sequence
from typing import NamedTuple

from ..data.columns import name_key
from .columns import group_values
from .survey import Survey


class Facet(NamedTuple):
    """`codes` has each review's position in `labels`. `key` names it in the page's address.

    A `compared` one was asked for with `--by`, and an `ordered` one has an order of its own.
    """

    key: str
    name: str
    labels: list[str]
    codes: list[int]
    ordered: bool
    compared: bool


def make_facet(key: str, name: str, values: Sequence[str], *, compared: bool = False) -> Facet:
    label_of, order = group_values(values)
    labels = order or sorted(set(label_of.values()), key=str.casefold)
    place = {label: code for code, label in enumerate(labels)}
    codes = [place[label_of[value]] for value in values]
    return Facet(key, name, labels, codes, bool(order), compared)


def column_facets(survey: Survey) -> list[Facet]:
    """One for each `--by` column, and one for the question if there are several."""
    facets = {}
    for at, column in enumerate(survey.columns.by):
        values = [review.groups[at] for review in survey.reviews]
        facets[column] = make_facet(f"by.{column}", column, values, compared=True)
    questions = [review.question or "" for review in survey.reviews]
    asked = make_facet("question", "question", questions)
    for column, facet in facets.items():
        if name_key(column) == "question" and (facet.labels, facet.codes) == (
            asked.labels,
            asked.codes,
        ):
            return list((facets | {column: asked._replace(compared=True)}).values())
    return [*facets.values(), *[asked] * (len(asked.labels) > 1)]

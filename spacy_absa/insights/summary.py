"""The survey as tables of reviews and opinions, and what is concluded from them."""

from collections import Counter
from datetime import date
from functools import cached_property

import pandas as pd

from ..data.aspects import OTHER
from .changes import Changes, find_changes
from .costs import rating_costs
from .facets import Facet, column_facets, make_facet
from .grouping import group_opinions
from .periods import cut_into_periods
from .ratings import Scale, read_ratings
from .rereading import Read
from .spelling import merge_spellings, mostly_english
from .survey import Survey
from .themes import Embed

SIGNS = {"negative": -1, "positive": 1}
_MOST_POLARITIES = 6


class Summary:
    """`reviews` and `opinions` are in the survey's order. A `person` is a respondent's number.

    Without `embed`, opinions are not grouped by meaning. Without `read`, by their words alone.
    """

    def __init__(
        self, survey: Survey, embed: Embed | None = None, read: Read | None = None
    ) -> None:
        self.survey = survey
        reviews, mentions = survey.reviews, survey.mentions
        english = mostly_english(review.text for review in reviews[:: len(reviews) // 200 or 1])
        self.spellings = merge_spellings(Counter(m.target for m in mentions if m.target), english)
        targets = [self.spellings[m.target] if m.target else None for m in mentions]
        self.grouping = group_opinions(survey, targets, embed if english else None, read)
        self.vague = [name for name in (self.grouping.verdicts, OTHER) if name]
        self.reviews = self._frame_reviews()
        self.opinions = self._frame_opinions(targets)
        counts = Counter(mention.polarity for mention in mentions)
        self.signed = any(counts[polarity] for polarity in SIGNS)
        named = [*SIGNS] * self.signed + [name for name, _ in counts.most_common() if name]
        self.polarities = list(dict.fromkeys(named))[:_MOST_POLARITIES]
        self.facets = column_facets(survey)
        self.scale = self._add_ratings() if survey.columns.rating and reviews else None
        for facet in self.facets:
            self.reviews[facet.key] = facet.codes
        self.dates = [day for _, day in {(r.respondent, r.day) for r in reviews} if day]
        self.periods = cut_into_periods(self.dates) if self.dates else None
        self.reviews["period"] = self._number_periods()

    @cached_property
    def costs(self) -> pd.DataFrame:
        """With `share`, the percentage of reviews that complain, and the cost to the average."""
        # A verdict on the whole says what the rating says, and would take the blame for it.
        opinions = self.opinions[self.opinions.theme != self.grouping.verdicts]
        costs = rating_costs(self._people, opinions)
        costs = costs[~costs.theme.isin(self.vague)]
        complaining = opinions[opinions.sign < 0].groupby("theme", observed=True).person.nunique()
        share = 100 * complaining[costs.theme].to_numpy() / self.reviews.person.nunique()
        return costs.assign(share=share, total=costs.cost * share / 100)

    @cached_property
    def changes(self) -> Changes:
        opinions = self.opinions[self.opinions.theme != OTHER]
        return find_changes(self._people, opinions, self.like_for_like)

    def first_day(self, period: int) -> date:
        return self.reviews.day[self.reviews.period >= period].min()

    @property
    def like_for_like(self) -> list[Facet]:
        """Within one rating, things would seem the same however much worse they got."""
        facets = [facet for facet in self.facets if facet.name != self.survey.columns.rating]
        # One who answers several questions belongs to none of them.
        return [f for f in facets if f.key != "question" or not self.survey.several_answers]

    @cached_property
    def _people(self) -> pd.DataFrame:
        """A row for each respondent, without those who post the same text again on one day."""
        people = self.reviews.drop_duplicates("person").set_index("person")
        keys = [facet.key for facet in self.like_for_like if facet.key != "question"]
        people["stratum"] = people.groupby([*keys, "questions"]).ngroup()
        alike = ["wording", "day", "stratum", *["merit"] * bool(self.scale)]
        copies = people.duplicated(alike) & people.day.notna() & ~people.brief
        # Where most texts repeat, they were picked from a list.
        return people if copies.mean() > 0.5 else people[~copies]

    def _frame_reviews(self) -> pd.DataFrame:
        reviews = self.survey.reviews
        respondents = pd.Series([review.respondent for review in reviews], dtype=object)
        return pd.DataFrame(
            {
                "person": respondents.factorize()[0],
                "wording": [review.wording for review in reviews],
                "questions": respondents.map(lambda each: frozenset(each.answers)).factorize()[0],
                "brief": respondents.map(lambda each: each.brief).astype(bool),
                "day": pd.Series([review.day for review in reviews], dtype=object),
            }
        )

    def _frame_opinions(self, targets: list[str | None]) -> pd.DataFrame:
        mentions = self.survey.mentions
        polarities = pd.Series([mention.polarity for mention in mentions], dtype=object)
        opinions = pd.DataFrame(
            {
                "review": pd.Series([mention.review for mention in mentions], dtype=int),
                "theme": pd.Categorical(self.grouping.themes),
                "target": pd.Categorical(targets),
                "polarity": pd.Categorical(polarities),
                "sign": polarities.map(SIGNS).fillna(0).where(polarities.notna()).astype(float),
                "request": pd.Series([mention.request for mention in mentions], dtype=bool),
            }
        )
        return opinions.join(self.reviews[["person", "wording"]], on="review")

    def _add_ratings(self) -> Scale:
        column = str(self.survey.columns.rating)
        written = pd.Series([review.written_rating for review in self.survey.reviews], dtype=object)
        first = ~self.reviews.person.duplicated()
        moods = self.reviews.person[first].map(self.opinions.groupby("person").sign.mean())
        where = f"{self.survey.source}, column {column!r}"
        firsts, scale = read_ratings(written[first], moods, where)
        ratings = firsts.groupby(self.reviews.person).first()[self.reviews.person].to_numpy()
        self.reviews["merit"] = ratings if scale.best == scale.highest else -ratings
        if column not in self.survey.columns.by:
            values = ["" if pd.isna(rating) else f"{rating:g}" for rating in ratings]
            self.facets.append(make_facet("rating", column, values))
        return scale

    def _number_periods(self) -> list[int]:
        if not self.periods:
            return [-1] * len(self.reviews)
        number = {label: at for at, label in enumerate(self.periods.labels)}
        return [number[self.periods.label_of[day]] if day else -1 for day in self.reviews.day]

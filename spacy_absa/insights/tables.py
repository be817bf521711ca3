"""The report's tables over all reviews. The page counts the same under its filters."""

import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from .summary import Summary

# With fewer different reviews than this, a net sentiment is flagged and ranked last.
FEW_REVIEWS = 10
_WORDS_A_THEME = 50
_ALL = "(all)"


def count(opinions: pd.DataFrame, keys: list[str], polarities: list[str]) -> pd.DataFrame:
    """A row for each value of the keys, the most mentioned first.

    The net is bounded by Wilson's 95% interval, with one trial for each different review.
    """
    flags = {f"is {name}": opinions.polarity == name for name in polarities}
    groups = opinions.assign(**flags).groupby(keys, observed=True)
    table = groups.agg(
        mentions=("person", "size"),
        reviews=("person", "nunique"),
        different_reviews=("wording", "nunique"),
    )
    table = pd.concat([table, groups[list(flags)].sum().set_axis(polarities, axis=1)], axis=1)
    if "negative" in polarities:
        net, trials = groups.sign.mean(), table.different_reviews
        low, high = proportion_confint((net + 1) / 2 * trials, trials, method="wilson")
        table = table.assign(net=100 * net, net_low=200 * low - 100, net_high=200 * high - 100)
    return table.sort_values("mentions", ascending=False, kind="stable").reset_index()


def theme_table(summary: Summary) -> pd.DataFrame:
    return count(summary.opinions, ["theme"], summary.polarities)


def all_tables(summary: Summary) -> dict[str, pd.DataFrame]:
    """Those that have anything in them, by title."""
    opinions, polarities = summary.opinions, summary.polarities
    tables = {
        "Themes": theme_table(summary),
        "Targets": count(opinions, ["theme", "target"], polarities),
        "Words": _words(summary),
        "Requests": _with_totals(opinions[opinions.request], "theme", "target", []),
        "Groups": _groups(summary),
    }
    if summary.scale and summary.signed:
        names = {"share": "percent_of_reviews", "total": "cost_to_average"}
        tables["Costs"] = summary.costs.rename(columns=names)
    if summary.periods:
        tables["Trend"] = _by_review(summary, "period", summary.periods.labels, "period")
        changes = summary.changes
        for title, rows in (("Changes", changes.found), ("Mix of groups", changes.mixes)):
            dated = [row._asdict() | {"turn": summary.periods.labels[row.turn]} for row in rows]
            tables[title] = pd.DataFrame(dated).rename(columns={"turn": "since"})
    tables["What was counted"] = pd.DataFrame(counted(summary).items(), columns=["what", "count"])
    return {title: table for title, table in tables.items() if len(table)}


def counted(summary: Summary) -> dict[str, int]:
    """What became of every row."""
    survey, rows = summary.survey, summary.survey.rows
    figures = {
        "Respondents": survey.respondents if survey.several_answers else None,
        "Answers read" if survey.several_answers else "Rows read": rows.total(),
        "With opinions": rows["with opinions"],
        "With no opinion": rows["without opinions"],
        "Empty": rows["empty"],
        "Failed": rows["failed"],
        "Not analysed": rows["unanalysed"] or None,
        "Repeat another’s text": survey.repeats,
        "With no date": survey.undated if survey.columns.date else None,
        "Rating off the scale": summary.scale.left_out.total() if summary.scale else None,
    }
    return {name: figure for name, figure in figures.items() if figure is not None}


def _with_totals(
    opinions: pd.DataFrame, outer: str, inner: str, polarities: list[str]
) -> pd.DataFrame:
    """Each outer value's row for all inner ones together, and then a row for each."""
    parts = count(opinions, [outer, inner], polarities).astype({inner: object})
    totals = count(opinions, [outer], polarities).assign(**{inner: _ALL})
    return pd.concat([totals, parts])[parts.columns].sort_values(outer, kind="stable")


def _by_review(summary: Summary, key: str, labels: list[str], heading: str) -> pd.DataFrame:
    codes = summary.reviews[key].to_numpy()[summary.opinions.review]
    opinions = summary.opinions.assign(
        **{heading: pd.Categorical.from_codes(codes, pd.Index(labels))}
    )
    return _with_totals(opinions, heading, "theme", summary.polarities)


def _groups(summary: Summary) -> pd.DataFrame:
    parts = {
        facet.name: _by_review(summary, facet.key, facet.labels, "group")
        for facet in summary.facets
        if facet.compared
    }
    return pd.concat(parts, names=["column"]).reset_index(level=0) if parts else pd.DataFrame()


def _words(summary: Summary) -> pd.DataFrame:
    words = [list(dict.fromkeys(mention.words)) for mention in summary.survey.mentions]
    uses = summary.opinions.assign(words=pd.Series(words, dtype=object)).explode("words")
    table = count(uses, ["theme", "polarity", "words"], [])
    commonest = table.groupby(["theme", "polarity"], observed=True).head(_WORDS_A_THEME)
    return commonest.sort_values(["theme", "polarity"], kind="stable")

"""The rating that is lost where each theme is complained about."""

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

FEWEST_COMPLAINING = 5
COLUMNS = ["theme", "cost", "low", "high"]

_MOST_THEMES = 60
_RATINGS_A_TERM = 3
_RATINGS_A_GROUP = 5


def rating_costs(people: pd.DataFrame, opinions: pd.DataFrame) -> pd.DataFrame:
    """Each theme's cost with a 95% interval, the costliest first and the unclear ones last.

    `people` has a `merit` (the rating, with its best end high) and a `stratum`, and `opinions`
    a `person`, `theme` and `sign`. The fit is by least squares, with errors robust to uneven
    spread. It holds fixed the stratum, the other complaints and all praise.
    """
    people = people.dropna(subset="merit")
    opinions = opinions[opinions.person.isin(people.index) & (opinions.sign != 0)]
    said = opinions[["sign", "theme", "person"]].drop_duplicates()
    sizes = said.groupby(["sign", "theme"], observed=True).size().sort_values(ascending=False)
    sizes = sizes[sizes.between(FEWEST_COMPLAINING, len(people) - FEWEST_COMPLAINING)]
    # Complaints come first, so that it is praise that goes where the two say the same.
    sizes = sizes.groupby("sign").head(_MOST_THEMES).sort_index(level=0, sort_remaining=False)
    who = said.groupby(["sign", "theme"], observed=True).person
    terms = list(sizes.index[: len(people) // _RATINGS_A_TERM])
    if not terms or people.merit.nunique() < 2:
        return pd.DataFrame(columns=COLUMNS)
    design = np.column_stack([people.index.isin(who.get_group(term)) for term in terms])
    table = pd.DataFrame(design, index=people.index, dtype=float).assign(merit=people.merit)
    too_fine = people.stratum.nunique() * _RATINGS_A_GROUP > len(people)
    strata = people.stratum * (not too_fine)
    table -= table.groupby(strata).transform("mean")
    merit, design = table.pop("merit").to_numpy(), table.to_numpy()
    if not (kept := _independent_columns(design)):
        return pd.DataFrame(columns=COLUMNS)
    fit = OLS(merit, design[:, kept]).fit(cov_type="HC3", use_t=True)
    # The strata's means were fitted too.
    margins = (fit.conf_int()[:, 1] - fit.params) / np.sqrt(1 - strata.nunique() / len(people))
    rows = [
        (terms[at][1], -gain, -gain - margin, -gain + margin)
        for at, gain, margin in zip(kept, fit.params, margins, strict=True)
        if terms[at][0] < 0 and np.isfinite(margin)
    ]
    rows.sort(key=lambda row: (row[2] <= 0, -row[1]))
    return pd.DataFrame(rows, columns=COLUMNS)


def _independent_columns(design: np.ndarray) -> list[int]:
    """Those that do not follow from the columns before them."""
    products = design.T @ design
    kept: list[int] = []
    for column in range(len(products)):
        tried = [*kept, column]
        if np.linalg.matrix_rank(products[np.ix_(tried, tried)], 1e-6, hermitian=True) > len(kept):
            kept = tried
    return kept

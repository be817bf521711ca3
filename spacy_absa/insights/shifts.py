"""Whether a value moved between earlier and later reviews of the same strata.

This is the Cochran-Mantel-Haenszel test of mean scores. A stratum with reviews on one side only
has no say, so a change in the mix of strata cannot pass for a change in them.
"""

import numpy as np
import pandas as pd
from scipy.stats import norm, pearson3


def measure_shifts(
    values: pd.DataFrame, keys: list[str], everyone: pd.DataFrame | None = None
) -> pd.DataFrame:
    """For each key: its mean `before` and `after`, on how many people, and the chances of so
    large a `fall` or `rise` if nothing had moved.

    `values` has a row for each key and person, with `value`, `stratum` and `late`. If `everyone`
    is given, those of its people who have no row count with a value of 0.
    """
    value, late = values.value, values.late
    terms = values[[*keys, "stratum"]].assign(
        n=1, n_late=late, s1=value, s2=value**2, s3=value**3, s_late=value * late
    )
    cells = terms.groupby([*keys, "stratum"], observed=True).sum().astype(float)
    if everyone is not None:
        sizes = everyone.groupby("stratum").late.agg(n="size", n_late="sum")
        cells[["n", "n_late"]] = sizes.loc[cells.index.get_level_values("stratum")].to_numpy()
    cells = cells[(cells.n_late > 0) & (cells.n_late < cells.n)]
    sums = _moments(cells).groupby(keys, observed=True).sum()
    if everyone is not None:
        sums["weight"] = (sizes.n_late * (sizes.n - sizes.n_late) / sizes.n).sum()
    sums = sums[sums.variance > 1e-9]
    spread, skew = np.sqrt(sums.variance), sums.third / sums.variance**1.5
    return sums[["n_before", "n_after"]].assign(
        before=sums.before / sums.weight,
        after=sums.after / sums.weight,
        fall=_tail(-sums.excess, spread, -skew),
        rise=_tail(sums.excess, spread, skew),
    )


def _moments(cells: pd.DataFrame) -> pd.DataFrame:
    """Those of the later people's sum, if a stratum's people were dealt to the sides at random."""
    n, after, before = cells.n, cells.n_late, cells.n - cells.n_late
    mean, weight = cells.s1 / n, before * after / n
    squares = cells.s2 - n * mean**2
    cubes = cells.s3 - 3 * mean * cells.s2 + 2 * n * mean**3
    return pd.DataFrame(
        {
            "n_before": before,
            "n_after": after,
            "weight": weight,
            "before": weight * (cells.s1 - cells.s_late) / before,
            "after": weight * cells.s_late / after,
            "excess": cells.s_late - after * mean,
            "variance": weight * squares / (n - 1),
            "third": weight * cubes * (before - after) / (n - 1) / (n - 2).clip(lower=1),
        }
    )


def _tail(excess: pd.Series, spread: pd.Series, skew: pd.Series) -> np.ndarray:
    """The normal curve alone would make too much of a few rare complaints on the smaller side."""
    distance = ((excess - 0.5) / spread).to_numpy()
    return np.maximum(norm.sf(distance), pearson3.sf(distance, skew.to_numpy()))

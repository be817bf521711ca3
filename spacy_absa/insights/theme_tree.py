"""Small clusters of opinions, joined into as many themes as a reader can take in."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage

NO_THEME = -1
# Verdicts on the whole make one more.
FEWEST_THEMES, _MOST_THEMES = 8, 19

# Cosine distances. Nearer clusters are always one theme, and farther ones never.
_NEAREST, _FARTHEST = 0.36, 0.58
# It takes this many opinions to tell a theme from its neighbour.
_ENOUGH_OPINIONS = 25
FEWEST_OPINIONS, _LEAST_SHARE = 3, 0.005
# The length of a theme's mean unit vector. Clusters of odds and ends have less.
_LEAST_UNITY = 0.74
# A broad theme with less, such as "food", is split into its parts.
_BROAD_UNITY = 0.77


def join_clusters(centres: np.ndarray, sizes: np.ndarray, broad: bool = False) -> np.ndarray:
    """Each cluster's theme. `centres` are means of unit vectors."""
    if len(centres) < 2:
        return _sound_themes(np.zeros(len(centres), int), centres, sizes)
    tree = linkage(centres, "average", "cosine")
    if broad:
        return _sound_themes(_broadest(tree, centres, sizes), centres, sizes)
    finest, coarsest = np.searchsorted(tree[:, 2], [_NEAREST, _FARTHEST])
    cuts = [_sound_themes(cut, centres, sizes) for cut in cut_tree(tree).T[finest : coarsest + 1]]

    def merit(themes: np.ndarray) -> tuple[int, int]:
        totals = np.bincount(themes - NO_THEME, sizes)[1:]
        return min(FEWEST_THEMES, int(np.count_nonzero(totals))), sum(totals >= _ENOUGH_OPINIONS)

    return max(reversed(cuts), key=merit)


def _broadest(tree: np.ndarray, centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each cluster's largest branch that is still about one thing."""
    groups = np.arange(len(centres))
    branches = [[leaf] for leaf in range(len(centres))]
    for left, right, distance, _ in tree:
        leaves = branches[int(left)] + branches[int(right)]
        total = sizes[leaves].sum()
        united = np.linalg.norm(sizes[leaves] @ centres[leaves]) >= _BROAD_UNITY * total
        if distance < _NEAREST or (distance < _FARTHEST and united):
            groups[leaves] = len(branches)
        branches.append(leaves)
    return np.unique(groups, return_inverse=True)[1]


def _sound_themes(groups: np.ndarray, centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    weights = (groups == np.unique(groups)[:, None]) * sizes
    totals = weights.sum(1)
    large = totals >= max(FEWEST_OPINIONS, _LEAST_SHARE * sizes.sum())
    united = np.linalg.norm(weights @ centres, axis=1) >= _LEAST_UNITY * totals
    sound = [group for group in np.argsort(-totals, kind="stable") if (large & united)[group]]
    return np.where(np.isin(groups, sound[:_MOST_THEMES]), groups, NO_THEME)

"""Small clusters of opinions, joined into as many themes as a reader can take in."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage

FEWEST_THEMES, MOST_THEMES = 8, 19

# Clusters that are nearer than this, by cosine, are one theme.
_DISTANCE = 0.5
_FEWEST_OPINIONS, _LEAST_SHARE = 2, 0.004


def join_clusters(centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    if len(centres) < 2:
        return np.zeros(len(centres), int)
    tree = linkage(centres, "average", "cosine")
    least = max(_FEWEST_OPINIONS, _LEAST_SHARE * sizes.sum())
    cuts = cut_tree(tree).T[: 1 + (tree[:, 2] < _DISTANCE).sum()][::-1]
    groups = max(cuts, key=lambda cut: min(FEWEST_THEMES, (np.bincount(cut, sizes) >= least).sum()))
    totals = np.bincount(groups, sizes)
    largest = np.argsort(-totals, kind="stable")[:MOST_THEMES]
    return np.where(np.isin(groups, largest) & (totals[groups] >= least), groups, -1)

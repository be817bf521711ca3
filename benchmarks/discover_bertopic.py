"""BERTopic's topic for each text under many settings. It runs in an environment of its own."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from umap import UMAP


class Reduced:
    """One run of UMAP, with BERTopic's own settings, serves every clustering."""

    def __init__(self, embeddings: Any, seed: int) -> None:
        umap = UMAP(15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed)
        self._points = umap.fit_transform(embeddings)

    def fit(self, *_: Any, **__: Any) -> "Reduced":
        return self

    def transform(self, _: Any) -> Any:
        return self._points


def runs(texts: list[str], embeddings: Any, seed: int) -> Iterator[tuple[str, list[int]]]:
    reduced = Reduced(embeddings, seed)
    for size in (5, 10, 15, 25):
        model = BERTopic(umap_model=reduced, min_topic_size=size)
        topics, _ = model.fit_transform(texts, embeddings)
        yield f"HDBSCAN, topics of {size} or more", topics
        if -1 in topics:
            topics = model.reduce_outliers(
                texts, topics, strategy="embeddings", embeddings=embeddings
            )
        yield f"HDBSCAN, topics of {size} or more, outliers assigned", topics
    for count in (6, 8, 12, 16, 20, 30, 50):
        model = BERTopic(umap_model=reduced, hdbscan_model=KMeans(count, random_state=seed))
        yield f"k-means, {count} topics", model.fit_transform(texts, embeddings)[0]


def main(asked: Path, answered: Path) -> None:
    job = json.loads(asked.read_text())
    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    answers: dict[str, defaultdict[str, list[list[int]]]] = {}
    for name, texts in job["texts"].items():
        embeddings, answers[name] = encoder.encode(texts), defaultdict(list)
        for seed in job["seeds"]:
            for setting, topics in runs(texts, embeddings, seed):
                answers[name][setting].append([*map(int, topics)])
    answered.write_text(json.dumps(answers))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""Writes the files of `spacy_absa/ready/topics.py` from the corpus's training part."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import torch
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from torch.nn import functional

from benchmarks.datasets import ROOT
from spacy_absa.data.record import span_text
from spacy_absa.ready.phrases import phrase_vectors
from spacy_absa.ready.topics import ASPECTS, NAMES, WEIGHTS, Gist, Topic, bags_of_words

from .labels import LABELS
from .sources import benchmark_wordings, read_reviews, wording

_FEWEST_OPINIONS, _MOST_VERDICTS = 8, 0.3
_HIDDEN, _EPOCHS, _BATCH, _RATE, _DROPOUT = 384, 10, 256, 6e-3, 0.15
# In use, the aspect is the model's own, and may be wrong or missing.
_WRONG_ASPECTS, _NO_ASPECTS = 0.2, 0.1


class Labelled(NamedTuple):
    source: str
    gist: Gist
    broad: str
    narrow: str


def read_opinions() -> Iterator[Labelled]:
    for line in map(json.loads, LABELS.read_text("utf-8").splitlines()):
        review = read_reviews(line["source"])[line["review"]]
        text = review.text[slice(*line["span"])]
        if review.part == "train" and wording(text) not in benchmark_wordings():
            for it in line["opinions"]:
                target = it["target"] and text[slice(*it["target"])]
                words = tuple(text[slice(*span)] for span in it["opinion_words"])
                yield Labelled(line["source"], Gist(target, words, it["aspect"]), *it["topic"])
    written = (ROOT.glob(f"corpus/{part}/*.jsonl") for part in ("written", "general"))
    for path in sorted(chain(*written)):
        for line in map(json.loads, path.read_text("utf-8").splitlines()):
            topics = line.get("meta", {}).get("topics", ())
            for it, topic in zip(line["opinions"], topics, strict=False):
                target = it["target"] and span_text(it["target"])
                words = tuple(map(span_text, it["opinion_words"]))
                yield Labelled(path.stem, Gist(target, words, it["aspect"]), *topic)


def count_topics(opinions: list[Labelled]) -> list[Topic]:
    """Those that could name a theme: common ones that are no verdict on the whole."""
    by_name = defaultdict(list)
    for opinion in opinions:
        for name in {opinion.broad, opinion.narrow}:
            by_name[name].append(opinion)
    return [
        Topic(name, len(its), len({it.source for it in its}))
        for name, its in sorted(by_name.items())
        if len(its) >= _FEWEST_OPINIONS
        and sum(it.gist.aspect == "overall" for it in its) < _MOST_VERDICTS * len(its)
        and not {"general", "overall"} & {*name.split()}
    ]


def learn(gists: list[Gist], topics: torch.Tensor) -> dict[str, np.ndarray]:
    """By least squares, so that a guess is the mean of the topics that it might be."""
    torch.manual_seed(0)
    bags, width = bags_of_words(gists), topics.shape[1]
    vectors, aspects = torch.tensor(phrase_vectors(bags.words)), torch.tensor(bags.aspects)
    weights = {
        "salience": torch.zeros(2, width),
        "inner": torch.randn(2 * width, _HIDDEN) * 0.1,
        "aspects": torch.randn(len(ASPECTS), _HIDDEN) * 0.05,
        "outer": torch.randn(_HIDDEN, width) * 0.005,
    }
    optimizer = torch.optim.AdamW([it.requires_grad_() for it in weights.values()])
    batches = torch.cat([torch.randperm(len(gists)) for _ in range(_EPOCHS)]).split(_BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, len(batches), pct_start=0.1)

    def pool(counts: csr_array, salience: torch.Tensor) -> torch.Tensor:
        words = vectors[counts.indices]
        rows = torch.tensor(counts.tocoo().row)
        sums = torch.zeros(counts.shape[0], width)
        return functional.normalize(
            sums.index_add(0, rows, words * (words @ salience).exp()[:, None])
        )

    for batch in batches:
        counts = bags.targets[batch.numpy()], bags.opinions[batch.numpy()]
        pooled = torch.hstack([*map(pool, counts, weights["salience"])])
        wrong = aspects[torch.randint(len(gists), batch.shape)]
        given = aspects[batch].where(torch.rand(batch.shape) > _WRONG_ASPECTS, wrong)
        given *= torch.rand(batch.shape) > _NO_ASPECTS
        hidden = functional.dropout(pooled, _DROPOUT) @ weights["inner"] + weights["aspects"][given]
        optimizer.zero_grad()
        (hidden.relu() @ weights["outer"] - topics[batch]).square().sum(1).mean().backward()
        optimizer.step()
        schedule.step()
    return {key: weight.detach().numpy() for key, weight in weights.items()}


def main() -> None:
    opinions = list(read_opinions())
    names = sorted({name for it in opinions for name in (it.broad, it.narrow)})
    vectors = dict(zip(names, phrase_vectors(names), strict=True))
    topics = normalize(np.array([vectors[it.broad] + vectors[it.narrow] for it in opinions]))
    weights = learn([it.gist for it in opinions], torch.tensor(topics))
    common = count_topics(opinions)
    weights["mean"] = topics.mean(0)
    weights["names"] = np.array([vectors[topic.name] for topic in common])
    halved = {key: weight.astype("f2") for key, weight in weights.items()}
    WEIGHTS.write_bytes(safetensors.numpy.save(halved))
    with NAMES.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([Topic._fields, *common])


if __name__ == "__main__":
    main()

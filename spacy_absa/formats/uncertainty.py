"""Which analysed texts are most worth correcting."""

import math

from .record import Record


def pick_least_certain(records: list[Record], count: int) -> list[Record]:
    """The texts whose weakest opinion has the lowest score. Those without a score come last."""

    def certainty(record: Record) -> float:
        score = lowest_score(record)
        return math.inf if score is None else score

    return sorted(records, key=certainty)[:count]


def lowest_score(record: Record) -> float | None:
    scores = (label["score"] for label in record.get("opinions", []) if "score" in label)
    return min(scores, default=None)

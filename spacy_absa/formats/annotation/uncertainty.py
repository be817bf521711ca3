"""Which analysed texts are most worth correcting."""

from collections import Counter, defaultdict

from ...data.names import text_key
from ...data.record import Record

_Kind = tuple[str | None, str | None]


def pick_least_certain(records: list[Record], count: int) -> list[Record]:
    """The aspects take turns, and within each its polarities, to pick their least certain text.

    Texts without a score come last. A repeated text is taken once for each question.
    """
    queues = _queues(records)
    picked: dict[tuple[str, str], Record] = {}
    aspects, polarities, kinds = Counter[str | None](), Counter[str | None](), Counter[_Kind]()

    def turn(kind: _Kind) -> tuple[float, ...]:
        return aspects[kind[0]], kinds[kind], polarities[kind[1]], queues[kind][-1][0]

    while queues and len(picked) < count:
        kind = min(queues, key=turn)
        record = records[queues[kind].pop()[1]]
        if not queues[kind]:
            del queues[kind]
        if (key := text_key(record)) not in picked:
            picked[key] = record
            aspects[kind[0]] += 1
            polarities[kind[1]] += 1
            kinds[kind] += 1
    for record in records:
        if len(picked) < count:
            picked.setdefault(text_key(record), record)
    return list(picked.values())


def _queues(records: list[Record]) -> dict[_Kind, list[tuple[float, int]]]:
    """The scores of each (aspect, polarity) and their records' positions, the lowest last."""
    queues = defaultdict(list)
    for position, record in enumerate(records):
        for label in record.get("opinions", []):
            if "score" in label:
                queues[label.get("aspect"), label.get("polarity")].append(
                    (label["score"], position)
                )
    return {kind: sorted(queue, reverse=True) for kind, queue in queues.items()}


def lowest_score(record: Record) -> float | None:
    scores = (label["score"] for label in record.get("opinions", []) if "score" in label)
    return min(scores, default=None)

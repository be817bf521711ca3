"""Sentences joined without a full stop, as hurried people write them."""

import random
from typing import Any

from spacy_absa.data.locate import locate
from spacy_absa.data.record import Label, Record

_JOINTS = (" ", " ", " and ", ", ", " then ", " but ")


def run_ons(records: list[Record], count: int, joints: tuple[str, ...] = _JOINTS) -> list[Record]:
    draw = random.Random(0)
    # Half of the parts hold no opinion, so that one is often buried in a story.
    kinds = [[it for it in records if bool(it["opinions"]) == held] for held in (False, True)]
    joined: list[Record] = []
    for _ in range(count):
        text, labels = "", []
        for _ in range(draw.randint(2, 4)):
            part = draw.choice(draw.choice(kinds))
            if text:
                text = text.rstrip(".!?。！？। ") + draw.choice(joints)
            labels += [_moved(label, part["text"], len(text)) for label in part["opinions"]]
            text += part["text"]
        joined.append({"text": text, "opinions": labels})
    return joined


def _moved(label: Label, text: str, shift: int) -> Label:
    def move(span: Any) -> Any:
        if not isinstance(span, dict):
            return span
        return {**span, "start": span["start"] + shift, "end": span["end"] + shift}

    label, _ = locate(text, label)
    words = [*map(move, label["opinion_words"])]
    return {**label, "target": move(label["target"]), "opinion_words": words}

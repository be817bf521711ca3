"""M-ABSA's restaurant sentences (Wu et al. 2025), which only measure the multilingual model."""

import re
from collections.abc import Iterator

from benchmarks.datasets import fetch
from spacy_absa.data.record import Label, Record

from .sources import DOWNLOADS, UNSPLIT

LANGUAGES = sorted({name.split("/")[0] for name in UNSPLIT["mabsa"]["files"]})

# The lists look like Python's, but apostrophes in them are not escaped.
_LABEL = re.compile(r"""\[['"](.*?)['"], '[a-z_ ]+', '([a-z]+)'\]""")


def read_mabsa(lang: str, part: str) -> Iterator[Record]:
    path = fetch(UNSPLIT["mabsa"], f"{lang}/{part}.txt", DOWNLOADS)
    for line in filter(None, path.read_text("utf-8").split("\n")):
        text, _, listed = line.rpartition("####")
        found = _LABEL.findall(listed)
        targets = [*dict.fromkeys(target for target, _ in found)]
        labels = [_label(text, it, targets.index(it), polarity) for it, polarity in found]
        yield {"text": text, "opinions": labels}


def _label(text: str, target: str, number: int, polarity: str) -> Label:
    """A target stands where it first occurs. One that does not is put past the end, and missed."""
    if target == "NULL":
        return {"target": None, "polarity": polarity}
    found = re.search(re.escape(target), text, re.IGNORECASE)
    start, end = found.span() if found and target else (len(text) + number, len(text) + number + 1)
    return {"target": {"start": start, "end": end, "text": target}, "polarity": polarity}

"""What opinions that were found earlier are about, read again in their sentences."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import cast

import numpy as np
from spacy.tokens import Doc, Span

from ..doc.opinion import Opinion, get_opinions, set_opinions
from ..doc.storage import char_span
from ..insights.rereading import Quote
from ..insights.survey import Stretch
from ..pipeline.detector import TASDDetector
from ..pipeline.loading import load_pipeline
from ..ready.catalogue import READY

_SENTENCES_A_PASS = 256


def topics_in_context(quotes: Sequence[Quote]) -> np.ndarray:
    """The ready detector's `topic_vectors`, a row for each quote. A sentence is encoded once."""
    nlp = load_pipeline(READY)
    detector = cast(TASDDetector, nlp.get_pipe("tasd_detector"))
    by_sentence = defaultdict(list)
    for quote in dict.fromkeys(quotes):
        by_sentence[quote.sentence].append(quote)
    topics, waiting = {}, iter(by_sentence)
    while docs := {text: nlp.make_doc(text) for text in islice(waiting, _SENTENCES_A_PASS)}:
        for text, doc in docs.items():
            set_opinions(doc, [_opinion(doc, quote) for quote in by_sentence[text]])
        for text, vectors in zip(docs, detector.topic_vectors(docs.values()), strict=True):
            # A Doc gives its opinions back in the order of its text.
            stored = get_opinions(docs[text])
            for quote in by_sentence[text]:
                topics[quote] = vectors[stored.index(_opinion(docs[text], quote))]
    return np.array([topics[quote] for quote in quotes])


def _opinion(doc: Doc, quote: Quote) -> Opinion:
    def span(stretch: Stretch | None) -> Span | None:
        return char_span(doc, *stretch) if stretch else None

    words = tuple(filter(None, [span(quote.words_at)]))
    return Opinion(span(quote.target_at), quote.aspect, quote.polarity, words, doc[:])

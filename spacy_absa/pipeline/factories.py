"""The components' names and settings. Their code is imported only when one is added."""

from typing import Any

import numpy
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from thinc.api import Model

from ..ready.catalogue import READY
from ..text.sentences import split_sentences

_TOK2VEC = {"@architectures": "spacy-absa.Transformer.v1", "name": READY}
# At the full rate, trained weights forget what a few labels cannot teach them again.
_SHARED_SETTINGS = {"targets": None, "trained_rate_share": 0.3}


@Language.factory(
    "tasd_detector",
    assigns=["doc._.opinions"],
    default_config={
        "model": {"@architectures": "spacy-absa.OnePass.v1", "tok2vec": _TOK2VEC},
        "threshold": None,
        "aspects": None,
        **_SHARED_SETTINGS,
    },
    # The other tasks count a little, so that data without aspects or targets has a best model.
    default_score_weights={"tasd_f": 0.5, "asd_f": 0.02, "tsd_f": 0.06, "ad_f": 0.01, "td_f": 0.01},
)
def make_detector(
    nlp: Language,
    name: str,
    model: Model[Any, Any],
    targets: str | None,
    threshold: float | None,
    aspects: Any,
    trained_rate_share: float,
) -> TrainablePipe:
    from .detector import TASDDetector

    return TASDDetector(nlp, model, name, targets, trained_rate_share, threshold, aspects)


@Language.factory(
    "towe_tagger",
    assigns=["doc._.opinions"],
    default_config={
        "model": {
            "@architectures": "spacy-absa.IOG.v1",
            "width": 64,
            "projection": 128,
            "tok2vec": _TOK2VEC,
        },
        **_SHARED_SETTINGS,
    },
    default_score_weights={"towe_f": 0.15, "triplet_f": 0.05, "quad_f": 0.2},
)
def make_tagger(
    nlp: Language,
    name: str,
    model: Model[Any, Any],
    targets: str | None,
    trained_rate_share: float,
) -> TrainablePipe:
    from .tagger import TOWETagger

    return TOWETagger(nlp, model, name, targets, trained_rate_share)


@Language.component("review_sentencizer", assigns=["token.is_sent_start", "doc.sents"])
def review_sentencizer(doc: Doc) -> Doc:
    """Make `doc.sents` the sentences that the two components read. A parse is left alone."""
    if len(doc) and not doc.has_annotation("DEP"):
        # Setting `token.is_sent_start` scans the whole Doc each time.
        flags: Any = numpy.full((len(doc), 1), -1)
        flags[[0, *(words.tokens[0] for words in split_sentences(doc)[1:])]] = 1
        doc.from_array([SENT_START], flags.astype("uint64"))
    return doc

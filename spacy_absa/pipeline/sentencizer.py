from spacy.language import Language
from spacy.tokens import Doc

from ..sentences import split_sentences


@Language.component("review_sentencizer", assigns=["token.is_sent_start", "doc.sents"])
def review_sentencizer(doc: Doc) -> Doc:
    """Make `doc.sents` the sentences that the two components read. A parse is left alone."""
    if not doc.has_annotation("DEP"):
        starts = {words[0].token for words in split_sentences(doc)[1:]}
        for token in doc:
            token.is_sent_start = token.i == 0 or token.i in starts
    return doc

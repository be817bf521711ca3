"""`--terms`: finding every mention of the user's terms, and having the pipeline judge those."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, cast

import regex
from spacy.language import Language
from spacy.tokens import Doc

from ..data.record import PlacedText, Row, placed
from ..errors import UsageError
from ..pipeline.base import OpinionPipe
from ..pipeline.detector import TASDDetector
from ..text.scripts import UNSPACED

_SPANS = "spacy_absa_terms"
# A letter or digit of a script that puts spaces between its words.
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]]"
_IS_LETTER = regex.compile(_LETTER, regex.V1).match
# A word, a gap or a sign. "C++" and "F#" are words, so they do not mention "C" or "F".
_UNIT = regex.compile(rf"\p{{L}}(?:\+\+|#)(?!\w)|(?:{_LETTER}\p{{M}}*)+|\s+|.", regex.V1)
_AS_TYPED = str.maketrans("‘’ʼ‐‑–", "'''---")
_END = ""


class TermFinder:
    """Whole words in any letter case. Its time does not grow with the number of terms."""

    def __init__(self, terms: Iterable[str] = ()) -> None:
        self._tree: dict[str, Any] = {}
        self.add(terms)

    def add(self, terms: Iterable[str]) -> None:
        for term in terms:
            node = self._tree
            for unit in _UNIT.findall(term):
                node = node.setdefault(_key(unit), {})
            node[_END] = True

    def mentions(self, text: str) -> list[PlacedText]:
        """In the order of the text. They may overlap, as "battery" and "battery life" do."""
        found = []
        begun: list[tuple[int, dict[str, Any]]] = []
        after_word = False
        for unit in _UNIT.finditer(text):
            start, end = unit.span()
            is_word, key = bool(_IS_LETTER(text, start)), _key(unit[0])
            # ".NET" is not in "ASP.NET", but "电池" is in "iPhone电池".
            if not after_word or key.isalnum():
                begun.append((start, self._tree))
            begun = [(first, node[key]) for first, node in begun if key in node]
            if key.isalnum() or not _IS_LETTER(text, end):
                found += [(first, end) for first, node in begun if _END in node]
            after_word = is_word
        return [placed(text, start, end) for start, end in sorted(found)]

    def __call__(self, doc: Doc) -> Doc:
        places = [(each["start"], each["end"]) for each in self.mentions(doc.text)]
        if any(doc.char_span(*place) is None for place in places):
            doc = _split_tokens(doc, {edge for place in places for edge in place})
        doc.spans[_SPANS] = [span for place in places if (span := doc.char_span(*place))]
        return doc


def _key(unit: str) -> str:
    if unit.isspace():
        return " "
    if unit.isascii():
        return unit.lower()
    return unicodedata.normalize("NFKC", unit).casefold().translate(_AS_TYPED)


def _split_tokens(doc: Doc, cuts: set[int]) -> Doc:
    """A mention may lie inside a token, as in "battery+charger"."""
    words, spaces = [], []
    for token in doc:
        inner = [at for at in range(1, len(token)) if token.idx + at in cuts]
        words += [token.text[start:end] for start, end in pairwise([0, *inner, len(token)])]
        spaces += [False] * len(inner) + [bool(token.whitespace_)]
    return Doc(doc.vocab, words, spaces, user_data=doc.user_data)


@Language.factory(_SPANS)
def _make_finder(nlp: Language, name: str) -> TermFinder:
    return TermFinder()


def aim_at_terms(nlp: Language, terms: Sequence[str]) -> None:
    """From now on the pipeline gives opinions about these terms, and about nothing else."""
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, TASDDetector) and "target" not in pipe.fields:
            raise UsageError("This pipeline learned no targets, so it cannot judge --terms.")
        if isinstance(pipe, OpinionPipe):
            pipe.targets = f"spans:{_SPANS}"
    # Not through the config, which would take a "$" in a term for a variable.
    cast(TermFinder, nlp.add_pipe(_SPANS, first=True)).add(terms)


def with_mentions(rows: Iterable[Row], terms: Sequence[str]) -> Iterator[Row]:
    """Each row that was analysed gains `mentions`."""
    finder = TermFinder(terms)
    for row in rows:
        if "opinions" in row.record:
            row.record["mentions"] = finder.mentions(row.record["text"])
        yield row

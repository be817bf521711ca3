"""An example that stands in a review word for word settles the aspect, so corrections hold."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from spacy.tokens import Span, Token

from ..data.names import folded
from ..doc.opinion import Opinion
from ..text.tokenizer import blank_pipeline
from .wordings import Phrase

_Words = tuple[str, ...]


class QuotedExamples:
    def __init__(self, examples: list[Phrase], lang: str = "en") -> None:
        owners: dict[_Words, set[int]] = defaultdict(set)
        for example in examples:
            owners[_spelled(_words(blank_pipeline(lang).make_doc(example.text)))].add(example.owner)
        self._owners = {words: min(its) for words, its in owners.items() if len(its) == 1}
        self._lengths = sorted({*map(len, self._owners)} - {0}, reverse=True)

    def owners(self, opinions: list[Opinion]) -> list[int | None]:
        """For each opinion of a Doc, the aspect of the longest example that is about it."""
        found: dict[int, int] = {}
        by_sentence = defaultdict(list)
        for index, opinion in enumerate(opinions if self._lengths else []):
            assert opinion.sent is not None
            by_sentence[opinion.sent.start, opinion.sent.end].append(index)
        for indices in by_sentence.values():
            targets = {index: opinions[index].target for index in indices}
            for quote, owner in self._quotes(opinions[indices[0]].sent):
                for index in _meant(quote, targets):
                    found.setdefault(index, owner)
        return [found.get(index) for index in range(len(opinions))]

    def _quotes(self, sentence: Span | None) -> Iterator[tuple[range, int]]:
        words = _words(sentence or ())
        spelled = _spelled(words)
        # One word among others may mean anything there.
        for length in (it for it in self._lengths if it > 1 or len(words) == 1):
            for at in range(len(words) - length + 1):
                if (owner := self._owners.get(spelled[at : at + length])) is not None:
                    yield range(words[at].i, words[at + length - 1].i + 1), owner


def _meant(quote: range, targets: dict[int, Span | None]) -> list[int]:
    """The opinion whose target is in the quote. Without one, an implicit one, or the only one."""
    named = [
        index
        for index, target in targets.items()
        if target and target.start < quote.stop and quote.start < target.end
    ]
    implicit = [index for index, target in targets.items() if target is None]
    meant = named or implicit or [*targets]
    # A quote of several opinions does not say which of them it is an example of.
    return (
        meant if len({target and target.start for target in map(targets.get, meant)}) == 1 else []
    )


def _words(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if not (token.is_punct or token.is_space)]


def _spelled(words: list[Token]) -> _Words:
    return tuple(folded(word.text).replace("’", "'") for word in words)

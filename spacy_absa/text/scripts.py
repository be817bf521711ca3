"""A tokenizer that cuts each word as its own script needs, so that languages can share a file."""

from collections.abc import Callable

import regex
import spacy
from icu4py.breakers import WordBreaker
from spacy.language import Language, create_tokenizer
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

ANY_LANGUAGE = "xx"
BY_SCRIPT = {"@tokenizers": "spacy-absa.ByScript.v1"}

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# With the punctuation of other scripts, which people also type without a space.
_FOR_ICU = regex.compile(rf"[{UNSPACED}。、，！？；：،؛؟।]")
# After the article in "l'accueil" or "dell'albergo".
_ELISION = regex.compile(r"(?<=\b\p{L}{1,5}['’])(?=[aeiouhàâéèêîôœ]\p{L})", regex.IGNORECASE)

is_unspaced = regex.compile(f"[{UNSPACED}]").match


class ScriptTokenizer(Tokenizer):
    """The language's own rules come first. ICU's dictionaries then cut scripts without spaces."""

    def __call__(self, text: str) -> Doc:
        doc: Doc = super().__call__(text)
        if not (_FOR_ICU.search(text) or _ELISION.search(text)):
            return doc
        words, spaces = [], []
        for token in doc:
            words += (parts := _cut(token.text))
            spaces += [False] * (len(parts) - 1) + [bool(token.whitespace_)]
        return Doc(self.vocab, words, spaces)


def _cut(token: str) -> list[str]:
    return [*WordBreaker(token, "und")] if _FOR_ICU.search(token) else _ELISION.split(token)


@spacy.registry.tokenizers("spacy-absa.ByScript.v1")
def make_script_tokenizer() -> Callable[[Language], Tokenizer]:
    def make(nlp: Language) -> Tokenizer:
        plain = create_tokenizer()(nlp)
        affixes = plain.prefix_search, plain.suffix_search, plain.infix_finditer
        return ScriptTokenizer(nlp.vocab, plain.rules, *affixes, plain.token_match, plain.url_match)

    return make

"""Noticing a text that is in another language than the model's."""

import re
import unicodedata
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier
from spacy.language import Language
from spacy.util import get_lang_class

from ..text.scripts import ANY_LANGUAGE

FOREIGN = "the text seems to be in"
FOR_OTHER_LANGUAGES = "For other languages, use --model multilingual, which downloads 480 MB once."

_READ_CHARACTERS = 500
# "Top!" could be in any language. In bytes, because four Chinese characters say as much.
_LEAST_BYTES = 12
# How much likelier than the model's language another must be. Marking a row loses its opinions.
_LEAST_ODDS = 100
# A list of foreign names is a little like many languages.
_LEAST_CHANCE = 0.3
_ENOUGH_STOP_WORDS = 1 / 3
_NO_LANGUAGE = "zxx"
_ADDRESS = re.compile(r"(?<!\S)\S*(?:://|@)\S+")


def unreadable_language(text: str, lang: str) -> str | None:
    """The problem of a text that a model for `lang` cannot read.

    None also for a multilingual model, or a language that the identifier does not know.
    """
    if lang == ANY_LANGUAGE:
        return None
    start = unicodedata.normalize("NFKC", text[:_READ_CHARACTERS]).lower()
    words = _words(_ADDRESS.sub(" ", start))
    if len("".join(words).encode()) < _LEAST_BYTES or _has_the_grammar_of(lang, words):
        return None
    ranking = _identifier().rank(" ".join(words))
    (found, chance), own_chance = ranking[0], dict(ranking).get(lang, 1)
    if found == _NO_LANGUAGE or chance < max(_LEAST_CHANCE, _LEAST_ODDS * own_chance):
        return None
    return f"{FOREIGN} {_name(found)}, and the model reads {_name(lang)}"


def _words(text: str) -> list[str]:
    """Letters and their marks. To the identifier, digits and emoji look like foreign scripts."""
    return "".join(c if unicodedata.category(c)[0] in "LM" else " " for c in text).split()


def _has_the_grammar_of(lang: str, words: list[str]) -> bool:
    """Settles most texts quickly, and those that only name something foreign, such as a dish."""
    known = _spacy_language(lang)
    stop_words = [word for word in words if known and word in known.Defaults.stop_words]
    return len(set(stop_words)) > 1 and len(stop_words) >= _ENOUGH_STOP_WORDS * len(words)


def _name(lang: str) -> str:
    known = _spacy_language(lang)
    return f"{known.__name__} ({lang})" if known else repr(lang)


@cache
def _spacy_language(lang: str) -> type[Language] | None:
    try:
        return get_lang_class(lang)
    except ImportError:
        return None


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

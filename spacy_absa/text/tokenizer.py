"""Extra tokenizer rules for text typed without spaces after its punctuation."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer

from ..errors import UsageError
from .plugins import without_plugins
from .scripts import ANY_LANGUAGE, BY_SCRIPT

# spaCy strips punctuation one character at a time, which is quadratic on a long run.
_SYMBOL_RUN = r"[^\w\s]{20,}"
_ALWAYS_APART = r"""[!?;()\[\]{}<>"“”*|\ufe0f\u200b\U0001f300-\U0001faff]"""
_PREFIXES = [_SYMBOL_RUN, _ALWAYS_APART, r"[-.](?=[^\W\d]{2})"]
_SUFFIXES = [
    _SYMBOL_RUN + "$",
    r"[\U0001f300-\U0001faff]$",
    r"(?<=[\u0300-\u036f])\.$",
    r"(?<=[^\W\d]{2})-$",
]
_INFIXES = [
    _SYMBOL_RUN,
    _ALWAYS_APART,
    r"(?<!\d)[,:]|[,:](?!\d)",
    r"(?<=[^\W\d]{2})\.+|\.+(?=[^\W\d]{2}|<)",
]
# spaCy's own pattern takes "tasty.service" for a host name.
_ADDRESS = re.compile(r"(?:\w{3,5}://|www\.|[\w.+-]{1,64}@\w)[^<>]*$")


def _extend(rule: Any, patterns: list[str]) -> re.Pattern[str]:
    existing = [rule.__self__.pattern] if rule else []
    return re.compile("|".join([*patterns, *existing]))


def add_review_rules(nlp: Language) -> Language:
    """Split "food.Bad", "service,rude" and "Tasty<br />Slow". The rules are saved with `nlp`."""
    tokenizer = nlp.tokenizer
    if isinstance(tokenizer, Tokenizer) and tokenizer.url_match != _ADDRESS.match:
        # Each change tokenises all special cases again.
        special_cases, tokenizer.rules = tokenizer.rules, {}
        tokenizer.prefix_search = _extend(
            tokenizer.prefix_search, [f"^{prefix}" for prefix in _PREFIXES]
        ).search
        tokenizer.suffix_search = _extend(tokenizer.suffix_search, _SUFFIXES).search
        tokenizer.infix_finditer = _extend(tokenizer.infix_finditer, _INFIXES).finditer
        tokenizer.url_match = _ADDRESS.match
        tokenizer.rules = special_cases
    return nlp


@cache
def blank_pipeline(lang: str, by_script: bool = False) -> Language:
    """Text of `ANY_LANGUAGE` is always cut `by_script`."""
    config = {"nlp": {"tokenizer": BY_SCRIPT}} if by_script or lang == ANY_LANGUAGE else {}
    try:
        with without_plugins():
            return add_review_rules(spacy.blank(lang, config=config))
    except ImportError as error:
        raise UsageError(f"Cannot use the language {lang!r}: {error}") from error


@spacy.registry.callbacks("spacy-absa.ReviewTokenRules.v1")
def make_review_rules() -> Callable[[Language], Language]:
    return add_review_rules

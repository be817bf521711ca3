"""The user's own aspects: names, with a description and example phrases if she has them."""

import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ..errors import UsageError
from .names import folded, printable

# The aspect of an opinion that fits none of the names.
OTHER = "other"

MAX_ASPECTS = 500
MAX_EXAMPLES = 20_000
MAX_NAME_CHARACTERS = 200
MAX_PHRASE_CHARACTERS = 5_000


class Aspect(NamedTuple):
    name: str
    description: str = ""
    examples: tuple[str, ...] = ()


def as_aspects(value: Any) -> list[Aspect]:
    """From names, a mapping of name to description or to its fields, or a list of those fields.

    The user's own "Other" is OTHER. It stays in the list only if it has a description or
    examples, which draw opinions to it.
    """
    aspects: dict[str, Aspect] = {}
    examples = 0
    for aspect in each_aspect(value):
        if (key := folded(aspect.name)) in aspects:
            first = aspects[key].name
            again = "" if first == aspect.name else f", once as {aspect.name!r}"
            raise UsageError(f"The aspect {first!r} is named twice{again}. Join or rename them.")
        aspects[key] = aspect
        if len(aspects) > MAX_ASPECTS:
            raise UsageError(f"There are more than {MAX_ASPECTS} aspects, the limit.")
        if (examples := examples + len(aspect.examples)) > MAX_EXAMPLES:
            raise UsageError(f"There are more than {MAX_EXAMPLES:,} examples, the limit.")
    if not aspects:
        raise UsageError("The list of aspects is empty. Name at least one.")
    if list(aspects) == [OTHER]:
        raise UsageError(f"{OTHER!r} is for what fits no aspect. Name at least one beside it.")
    if OTHER in aspects:
        aspects[OTHER] = aspects[OTHER]._replace(name=OTHER)
    return [aspect for aspect in aspects.values() if aspect != Aspect(OTHER)]


def each_aspect(value: Any) -> Iterator[Aspect]:
    """Each is sound in itself. `as_aspects` checks them together."""
    if isinstance(value, Mapping):
        yield from (_described(name, details) for name, details in value.items())
    elif _is_list(value):
        unordered = isinstance(value, set | frozenset)
        yield from map(_item, sorted(value, key=str) if unordered else value)
    else:
        raise UsageError(
            f"Aspects are a list of names or a mapping of name to description, not {_shown(value)}."
        )


def _item(item: Any) -> Aspect:
    if isinstance(item, Mapping):
        if "name" in (keys := {folded(str(key)): key for key in item}):
            return _described(item[keys["name"]], {k: item[k] for k in item if k != keys["name"]})
        if len(item) == 1:
            return _described(*next(iter(item.items())))
        raise UsageError(f"The aspect with the keys {_shown(list(item))} has no 'name'.")
    if isinstance(item, Sequence) and _is_list(item) and 0 < len(item) <= len(Aspect._fields):
        return _aspect(*item)
    return _aspect(item)


def _described(name: Any, details: Any) -> Aspect:
    if not isinstance(details, Mapping):
        return _aspect(name, examples=details) if _is_list(details) else _aspect(name, details)
    fields = {}
    for key, value in details.items():
        field = folded(str(key))
        field = "examples" if field == "example" else field
        if field not in ("description", "examples") or field in fields:
            raise UsageError(
                f"The aspect {_shown(name)} has the key {_shown(key)}. It may have one "
                "'description' and one 'examples'; aspects do not nest."
            )
        fields[field] = value
    return _aspect(name, **fields)


def _aspect(name: Any, description: Any = None, examples: Any = None) -> Aspect:
    name = _text(name, "A name", MAX_NAME_CHARACTERS)
    if not name:
        raise UsageError("A name is empty.")
    words = _phrases(description, f"The description of {name!r}")
    if isinstance(examples, str):
        examples = re.split(r"[\r\n;|]", examples)
    phrases = _phrases(examples, f"An example of {name!r}")
    description = _text(", ".join(words), f"The description of {name!r}", MAX_PHRASE_CHARACTERS)
    return Aspect(name, description, phrases)


def _phrases(value: Any, what: str) -> tuple[str, ...]:
    items = list(islice(value, MAX_EXAMPLES + 1)) if _is_list(value) else [value]
    if len(items) > MAX_EXAMPLES:
        raise UsageError(f"There are more than {MAX_EXAMPLES:,} examples, the limit.")
    texts = (_text(item, what, MAX_PHRASE_CHARACTERS) for item in items)
    return tuple(dict.fromkeys(filter(None, texts)))


def _text(value: Any, what: str, limit: int) -> str:
    # NaN is a DataFrame's empty cell.
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if not isinstance(value, str | int | float):
        advice = " Put a text with a colon in quotes." * isinstance(value, Mapping)
        raise UsageError(f"{what} must be text, not {_shown(value)}.{advice}")
    if len(text := str(value)) > limit:
        raise UsageError(f"{what} has more than {limit:,} characters, the limit: {_shown(text)}.")
    return " ".join(printable(text).split())


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _shown(value: Any) -> str:
    brief = reprlib.Repr()
    brief.maxlevel, brief.maxstring = 2, 60
    return brief.repr(value)

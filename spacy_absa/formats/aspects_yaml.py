"""The YAML of an aspects file.

It is read from the parser's nodes: a loader would make a boolean of `no` and a number of `2024`,
and would drop the first of two equal names without a word.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

from ..data.aspects import Aspect
from ..data.names import folded, printable
from ..errors import UsageError

_NULL = "tag:yaml.org,2002:null"
# A lone key above the whole list.
_HEADINGS = ("aspects", "categories", "topics", "terms")
# Aliases let a small file stand for any amount of text.
_MAX_CHARACTERS = 4_000_000
_COST_OF_A_NODE = 20
_ADVICE = (
    "Each line is `name: description`, with a space after the colon, and lines that belong "
    "together are indented alike. Put a text in quotes if it has a colon, or starts with a sign."
)


def parse(text: str) -> Any:
    """Entries for `as_aspects`, or the lines of a text that is no list or mapping."""
    # Editors indent with tabs and word processors with no-break spaces. YAML takes neither.
    text = re.sub(r"\r\n?", "\n", text).replace("\xa0", " ").expandtabs(4)
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        if isinstance(root, yaml.ScalarNode):
            return _bare_lines(text[root.start_mark.index : root.end_mark.index])
        return [] if root is None else _entries(root)
    except yaml.MarkedYAMLError as error:
        marks = {mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark}
        lines = " or ".join(map(str, sorted(marks)))
        raise UsageError(f"Line {lines} is not sound YAML ({error.problem}). {_ADVICE}") from None
    except (yaml.YAMLError, ValueError) as error:
        if isinstance(error, UsageError):
            raise
        raise UsageError(f"This is not YAML ({str(error).splitlines()[0]}).") from None
    except RecursionError:
        raise UsageError("Its lists or mappings are nested too deeply.") from None


def _bare_lines(text: str) -> str:
    if found := re.search(r"(?m)^ *([-•–].*|.*[:：].*)", text):
        raise UsageError(
            f"{found[1][:80]!r} is neither `- name` nor `name: description`. Mind the space."
        )
    return text


def _entries(root: yaml.Node) -> Any:
    left = _MAX_CHARACTERS

    def plain(node: yaml.Node) -> Any:
        nonlocal left
        is_text = isinstance(node, yaml.ScalarNode)
        if (left := left - _COST_OF_A_NODE - is_text * len(node.value)) < 0:
            raise UsageError(f"It stands for more than {_MAX_CHARACTERS:,} characters, the limit.")
        if is_text:
            # JSON writes an emoji as two escapes.
            return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if isinstance(node, yaml.SequenceNode):
            return [plain(item) for item in node.value if item.value != ""]
        fields = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise UsageError(f"Line {line} has a list or a mapping for a name. {_ADVICE}")
            if (name := plain(key)) in fields:
                raise UsageError(f"Line {line} gives {name!r} a second time. Join the two.")
            fields[name] = None if value.tag == _NULL and name != "name" else plain(value)
        return fields

    content = plain(root)
    if isinstance(content, dict) and len(content) == 1:
        [(key, inside)] = content.items()
        if folded(key) in _HEADINGS and not isinstance(inside, str):
            return inside or []
    return content


def dump(
    aspects: Sequence[Aspect], comments: Mapping[str, Sequence[str]], heading: Sequence[str]
) -> str:
    blocks = ["".join(_commented(heading))] if heading else []
    for name, description, examples in aspects:
        details: Any = description
        if examples:
            details = {"description": description, "examples": list(examples)}
        entry = yaml.safe_dump({name: details}, allow_unicode=True, sort_keys=False, width=math.inf)
        blocks.append("".join([*_commented(comments.get(name, ())), entry]))
    return "\n".join(blocks)


def _commented(lines: Sequence[str]) -> Iterator[str]:
    """A line break in a quoted review would end the comment."""
    return (" ".join(["#", *printable(line).split()]) + "\n" for line in lines)

"""What users' programs can call, as lines that can be compared between releases."""

import inspect
from importlib.metadata import distribution

import typer.main
from spacy.language import Language

import spacy_absa
from spacy_absa.cli import app
from spacy_absa.spark import with_opinions


def offered():
    """A line for each name, each argument with its position, and each flag."""
    return sorted({line for line, _ in _entries()})


def required():
    return sorted({line for line, is_required in _entries() if is_required})


def _entries():
    for name in spacy_absa.__all__:
        yield from _arguments(name, getattr(spacy_absa, name), by_position=True)
    yield from _arguments("spark.with_opinions", with_opinions, by_position=True)
    for point in distribution("spacy-absa").entry_points:
        if point.name.startswith("spacy-absa."):
            yield from _arguments(point.name, point.load(), by_position=False)
        elif point.group == "spacy_factories":
            yield point.name, False
            settings = Language.get_factory_meta(point.name).default_config or {}
            yield from ((f"{point.name}: {setting}", False) for setting in settings)
    for name, command in typer.main.get_command(app).commands.items():
        yield from _flags(f"spacy-absa {name}", command)


def _arguments(name, function, *, by_position):
    yield name, False
    for position, argument in enumerate(inspect.signature(function).parameters.values()):
        yield f"{name}: {argument.name}", argument.default is argument.empty
        if by_position and argument.kind != argument.KEYWORD_ONLY:
            yield f"{name}: {argument.name} at {position}", False


def _flags(name, command):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for position, argument in enumerate(arguments):
        yield f"{name}: argument at {position}", argument.required
    for option in command.params:
        if option not in arguments:
            for flag in (*option.opts, *option.secondary_opts):
                yield f"{name}: {flag}", option.required and flag == option.opts[0]

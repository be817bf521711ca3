import pytest
from typer.testing import CliRunner

from spacy_absa.cli import app


@pytest.fixture
def run():
    def run(*arguments, stdin=None):
        result = CliRunner().invoke(
            app, [*map(str, arguments)], input=stdin, catch_exceptions=False
        )
        assert result.exit_code == 0, result.stderr
        return result

    return run


@pytest.fixture
def fail():
    """Runs a command that must end in one message, and returns the result."""

    def fail(*arguments, saying):
        result = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == 1
        assert result.stderr.count("Error: ") == 1
        assert saying in result.stderr
        return result

    return fail

"""Making a pipeline without importing every other package that offers spaCy a component."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from spacy.util import registry


@contextmanager
def without_plugins() -> Iterator[None]:
    """For a pipeline of our own, to which nobody adds. spacy-transformers alone takes a second."""
    factories = registry._entry_point_factories
    before = factories.entry_points
    # The switch is the whole process's, and another thread may need the plugins.
    factories.entry_points = before and threading.active_count() > 1
    try:
        yield
    finally:
        factories.entry_points = before

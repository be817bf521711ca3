"""Making a pipeline without importing every other package that offers spaCy a component."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from spacy.util import registry

_SWITCHING = threading.RLock()


@contextmanager
def without_plugins() -> Iterator[None]:
    """For a pipeline of our own, to which nobody adds. spacy-transformers alone takes a second."""
    factories = registry._entry_point_factories
    with _SWITCHING:
        before, factories.entry_points = factories.entry_points, False
        try:
            yield
        finally:
            factories.entry_points = before

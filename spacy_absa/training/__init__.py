"""What `spacy train` needs besides the components: a reader, a batcher and callbacks."""

from . import batching, callbacks, corpus

__all__ = ["batching", "callbacks", "corpus"]

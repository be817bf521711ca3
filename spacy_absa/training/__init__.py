"""What `spacy train` needs besides the components: a corpus reader and a calibration step."""

from . import callbacks, corpus

__all__ = ["callbacks", "corpus"]

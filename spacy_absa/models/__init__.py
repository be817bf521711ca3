"""Registered thinc architectures: Docs in, arrays out."""

from . import iog, one_pass, static_vectors, tas_bert, transformer

__all__ = ["iog", "one_pass", "static_vectors", "tas_bert", "transformer"]

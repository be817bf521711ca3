"""Aspect-based sentiment analysis for spaCy."""

from . import models, pipeline, tokenizer, training  # noqa: F401  (they register with spaCy)
from .frame import to_frame
from .opinion import Opinion
from .ready import load
from .report.drawing import render

__version__ = "0.1.0"
__all__ = ["Opinion", "load", "render", "to_frame"]

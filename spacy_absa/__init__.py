"""Aspect-based sentiment analysis for spaCy."""

# spaCy imports this package in every program, to find its factories. So it stays light.
from .analysis.frames import analyze_frame
from .doc.frame import to_frame
from .doc.opinion import Opinion
from .pipeline import factories  # noqa: F401
from .pipeline.entry import load
from .report.drawing import render

__version__ = "0.3.1"
__all__ = ["Opinion", "analyze_frame", "load", "render", "to_frame"]

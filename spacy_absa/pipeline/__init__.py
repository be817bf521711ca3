"""The spaCy components."""

from .detector import TASDDetector
from .sentencizer import review_sentencizer
from .tagger import TOWETagger

__all__ = ["TASDDetector", "TOWETagger", "review_sentencizer"]

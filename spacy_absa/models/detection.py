"""What `tasd_detector` gives its architectures, and what they give back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spacy.tokens import Doc
from thinc.api import Model

from ..text.passages import Passage


class Labels(NamedTuple):
    """Where the data has no aspects, or no polarities, the only one is None."""

    aspects: list[str | None]
    polarities: list[str | None]
    has_targets: bool


class GoldOpinion(NamedTuple):
    """It holds in one of `passages`. A label that is None is not annotated."""

    passages: list[int]
    target: tuple[int, int] | None
    implicit: bool
    aspect: int | None
    polarity: int | None
    request: bool | None = None

    def pairs(self, labels: Labels) -> list[tuple[int, int]]:
        """The (aspect, polarity) pairs that it may have."""
        aspects = range(len(labels.aspects)) if self.aspect is None else [self.aspect]
        polarities = range(len(labels.polarities)) if self.polarity is None else [self.polarity]
        return [(aspect, polarity) for aspect in aspects for polarity in polarities]


@dataclass
class Gold:
    """`doubtful` opinions teach nothing either way. `incomplete` passages may have more targets."""

    opinions: list[GoldOpinion] = field(default_factory=list)
    doubtful: list[GoldOpinion] = field(default_factory=list)
    incomplete: set[int] = field(default_factory=set)


class DetectorInput(NamedTuple):
    """With `gold` the output is the loss; without, the `Found` that score at least `floor`.

    `given` are the passage, start and end of spans to judge, whether they are targets or not.
    """

    docs: list[Doc]
    passages: list[Passage]
    labels: Labels
    gold: Gold | None = None
    floor: float = 0.5
    given: Sequence[tuple[int, int, int]] = ()


class Relabelling(NamedTuple):
    """New `labels`, and for each the shares of the old ones that it starts from."""

    labels: Labels
    aspect_mix: list[list[float]]
    polarity_mix: list[list[float]]


DetectorModel = Model[DetectorInput, Any]


def label_words(label: str | None) -> str:
    """ "FOOD#STYLE_OPTIONS" as an encoder would meet it: "food style options"."""
    return " ".join(
        "".join(char if char.isalnum() else " " for char in label or "").lower().split()
    )

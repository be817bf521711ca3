"""A tok2vec of frozen, lower-cased word vectors, as in the IOG paper."""

from collections.abc import Callable
from typing import Any

import spacy
from spacy.attrs import LOWER
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..errors import UsageError
from .batches import Tok2Vec


@spacy.registry.architectures("spacy-absa.LowerCaseVectors.v1")
def build_lower_case_vectors() -> Tok2Vec:
    """A word without a vector gets zeros."""
    return Model("lower_case_vectors", _forward)


def _forward(
    model: Tok2Vec, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable[[Any], list[Doc]]]:
    def look_up(doc: Doc) -> Floats2d:
        table = doc.vocab.vectors
        if not table.size or table.mode != "default":
            raise UsageError(
                "This model needs a table of word vectors. Set paths.vectors to a pipeline "
                "that has one, such as en_core_web_lg."
            )
        rows = model.ops.asarray1i(table.find(keys=doc.to_array(LOWER)))
        found = model.ops.asarray2f(table.data)[rows]
        found[rows < 0] = 0
        return found

    return [look_up(doc) for doc in docs], lambda _: []

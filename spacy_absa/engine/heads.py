"""What the heads' graphs have in common.

To keep a row's result its own, they sum by products with matrices and by softmax, whose order of
additions is fixed, and never by the Reduce operators, whose order depends on the batch.
"""

import numpy
from torch import Tensor, nn

from .graph import Value


def array(weight: Tensor) -> numpy.ndarray:
    return weight.detach().cpu().numpy().copy()


def linear(rows: Value, layer: nn.Linear) -> Value:
    return rows @ array(layer.weight).T + array(layer.bias)

"""The kinds of text in `ready_model/cases.py`. The model card lists those that it gets wrong."""

import pytest

from benchmarks.product_tables import read_result
from ready_model.cases import CASES, answer, holds

RECORDED = read_result("ready/ready")["cases"]


@pytest.mark.parametrize(
    "case",
    [case for case, recorded in zip(CASES, RECORDED, strict=True) if recorded["holds"]],
    ids=lambda case: case.text,
)
def test_the_ready_model_reads(ready, case):
    opinions = answer(ready, case)
    assert holds(case, opinions), opinions

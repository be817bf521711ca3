"""`python -m benchmarks.tables` rewrites the tables of the docs from the results."""

import re
from statistics import mean
from typing import Any

from .aspect_tables import aspects_speed_table, aspects_table
from .datasets import ROOT
from .experiments import IOG_VARIANTS, TOWE_SETS
from .product_tables import TABLES, Table, read_results
from .ready_tables import READY_TABLES

_PAGE_NAMES = ("report", "benchmarks", "ready-model", "other-models", "serving")
PAGES = [ROOT / f"docs/{name}.md" for name in _PAGE_NAMES]

_FAST = {"`fast`, with extra data": "fast-{}", "`fast`, plain": "fast-{}-plain"}
_ACCURATE = {"`accurate`, with extra data": "accurate-{}"}


def _results(experiment: str) -> list[dict[str, Any]]:
    return read_results(f"{experiment}.*")


def _percent(experiment: str, score: str) -> str:
    """The mean over the seeds, with their number and range where there are several."""
    values = [100 * result["test"][score] for result in _results(experiment)]
    if not values:
        return ""
    if len(values) == 1:
        return f"{values[0]:.1f}"
    return f"{mean(values):.1f} ({len(values)} seeds, {min(values):.1f} to {max(values):.1f})"


def _tasd() -> Table:
    sets = ("rest15", "rest16")
    scores = ("papers_tasd_f", "tasd_f")
    rows = _FAST | _ACCURATE | {"`tas_bert`": "tas_bert-{}"}
    return [
        ["", "rest15, papers'", "rest16, papers'", "rest15, whole XML", "rest16, whole XML"],
        *(
            [title, *(_percent(pattern.format(name), score) for score in scores for name in sets)]
            for title, pattern in rows.items()
        ),
        ["TAS-BERT (Wan et al. 2020)", "57.5", "65.9", "", ""],
        ["Paraphrase, T5-base (Zhang et al. 2021)", "63.1", "72.0", "", ""],
        ["MvP, T5-base (Gou et al. 2023)", "64.5", "72.8", "", ""],
    ]


def _towe_row(title: str, pattern: str) -> list[str]:
    names = [pattern.format(dataset) for dataset in TOWE_SETS]
    scores = [[100 * result["test"]["towe_f"] for result in _results(name)] for name in names]
    overall = f"{mean(map(mean, scores)):.1f}" if all(scores) else ""
    return [title, *(_percent(name, "towe_f") for name in names), overall]


def _towe() -> Table:
    return [
        ["", "14res", "14lap", "15res", "16res", "Mean"],
        _towe_row("`iog`, greedy decoder", "iog-{}-iog-greedy"),
        *(_towe_row(title, pattern) for title, pattern in (_FAST | _ACCURATE).items()),
        ["IOG, greedy (Fan et al. 2019)", "80.0", "71.4", "73.3", "81.7", "76.6"],
        ["BARTABSA (Yan et al. 2021)", "85.4", "80.6", "80.5", "87.9", "83.6"],
    ]


def _iog_variants() -> Table:
    encoders, decoders = (list(dict.fromkeys(names)) for names in zip(*IOG_VARIANTS, strict=True))
    return [
        ["Decoder", *encoders],
        *(
            [
                decoder,
                *(
                    _percent(f"iog-towe_16res-{encoder}-{decoder}", "towe_f")
                    for encoder in encoders
                ),
            ]
            for decoder in decoders
        ),
    ]


def _quads() -> Table:
    sets = ("asqp_rest16", "acos_rest", "acos_laptop")
    return [
        ["", "ASQP rest16", "ACOS rest", "ACOS laptop"],
        *(
            [title, *(_percent(pattern.format(name), "quad_f") for name in sets)]
            for title, pattern in (_FAST | _ACCURATE).items()
        ),
        ["TAS-BERT, extended", "43.7", "33.5", "27.3"],
        ["Paraphrase", "57.9", "61.2", "43.5"],
        ["MvP", "60.4", "61.5", "43.9"],
    ]


def _others() -> Table:
    return [
        ["Measure", "Percent"],
        [
            "`multilingual`, with extra data, on Spanish rest16: TASD F1, whole XML",
            _percent("multilingual-rest16_es", "tasd_f"),
        ],
        [
            "`fast` on rest16: expected calibration error",
            _percent("fast-rest16", "calibration_error"),
        ],
    ]


_TABLES = {
    "tasd": _tasd,
    "towe": _towe,
    "iog": _iog_variants,
    "quads": _quads,
    "others": _others,
    "aspects": aspects_table,
    "aspects_speed": aspects_speed_table,
    **TABLES,
    **READY_TABLES,
}


def fill(page: str) -> str:
    """Replace what stands between each `<!-- table: NAME -->` and the next `<!-- end -->`.

    Rows without a result are left out.
    """

    def table(marked: re.Match[str]) -> str:
        header, *rows = (row for row in _TABLES[marked[1]]() if any(row[1:]))
        lines = (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
        return "\n".join([f"<!-- table: {marked[1]} -->", *lines, "", "<!-- end -->"])

    return re.sub(r"<!-- table: (\w+) -->.*?<!-- end -->", table, page, flags=re.DOTALL)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(fill(path.read_text("utf-8")), "utf-8")

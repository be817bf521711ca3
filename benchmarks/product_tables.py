"""The tables on speed, the learning curve and the ready model."""

import json
from statistics import mean
from typing import Any

from .learning_curve import SEEDS
from .processes import RESULTS

Table = list[list[str]]

_NOT_RUN = [["Not run"]]


def read_result(name: str) -> Any:
    path = RESULTS / f"{name}.json"
    return json.loads(path.read_text()) if path.exists() else None


def read_results(pattern: str) -> list[Any]:
    return [json.loads(path.read_text()) for path in sorted(RESULTS.glob(f"{pattern}.json"))]


def speed_by_processor() -> dict[str, dict[str, dict[str, float]]]:
    """Each system's figures, for each instruction set that the benchmark has run on."""
    results = reversed(read_results("speed/systems-*"))
    return {result["machine"]["instructions"]: result["systems"] for result in results}


def _speed() -> Table:
    measures = ["Sentences a second", "One short text, ms", "Start-up, s", "Peak memory, MB"]
    return [
        ["Processor", "System", *measures],
        *(
            [
                processor,
                name,
                f"{run['sentences_a_second']:,.{2 if run['sentences_a_second'] < 10 else 0}f}",
                f"{run['latency_ms']:,.1f}",
                f"{run['start_up_seconds']:.1f}",
                f"{run['peak_mb']:,.0f}",
            ]
            for processor, systems in speed_by_processor().items()
            for name, run in systems.items()
        ),
    ]


def _ratios() -> Table:
    by_processor = speed_by_processor()

    def ratios(ours: str, other: str, form: str) -> list[str]:
        return [
            form.format(runs[ours]["sentences_a_second"] / runs[other]["sentences_a_second"])
            if ours in runs
            else "not run"
            for runs in by_processor.values()
        ]

    pairs = [
        ("three layers, exported", "TAS-BERT, float32", "{:,.0f} times"),
        ("fast, exported", "TAS-BERT, float32", "{:,.0f} times"),
        ("fast, exported", "SetFit ABSA", "{:.1f} times"),
        ("fast, exported", "bare encoder, int8", "{:.0%}"),
        ("fast, bfloat16", "bare encoder, bfloat16", "{:.0%}"),
        ("fast, float32", "bare encoder, float32", "{:.0%}"),
    ]
    return [
        ["Speed of", "Against", *by_processor],
        *([ours, other, *ratios(ours, other, form)] for ours, other, form in pairs),
    ]


def _scaling() -> Table:
    if not (result := read_result("speed/scaling")):
        return _NOT_RUN
    return [
        ["Input", "Seconds", "Peak memory, MB"],
        *(
            [name, f"{run['seconds']:,}", f"{run['peak_mb']:,}"]
            for name, run in result["inputs"].items()
        ),
    ]


def _export() -> Table:
    if not (result := read_result("speed/export")):
        return _NOT_RUN
    return [
        [
            "Test set",
            "F1, float32",
            "F1, int8",
            "Opinions that the batch leaves unchanged, percent",
        ],
        *(
            [name, *(f"{100 * value:.1f}" for value in run.values())]
            for name, run in result["sets"].items()
        ),
    ]


def _curve_runs(start: str, size: int) -> list[Any]:
    return read_results(f"curve/{start}-{size}.*")


def _curve() -> Table:
    def percent(start: str, size: int, score: str) -> str:
        runs = _curve_runs(start, size)
        if not runs:
            return "not run"
        note = f" ({len(runs)} of {SEEDS[size]} seeds)" if len(runs) < SEEDS[size] else ""
        return f"{100 * mean(run['test'][score] for run in runs):.1f}{note}"

    def seconds(start: str, size: int) -> str:
        times = [run["train_seconds"] for run in _curve_runs(start, size) if run["train_seconds"]]
        return f"{mean(times):.0f}" if times else "not timed"

    titles = {"ready": "from the ready model", "plain": "from the encoder", "setfit": "SetFit ABSA"}
    scores = [("TASD F1", "tasd_f", ["ready", "plain"]), ("Explicit F1", "explicit_f", [*titles])]
    return [
        ["Sentences", *(f"{size:,}" for size in SEEDS)],
        *(
            [f"{name}, {titles[start]}", *(percent(start, size, score) for size in SEEDS)]
            for name, score, starts in scores
            for start in starts
        ),
        *(
            [f"Seconds, {title}", *(seconds(start, size) for size in SEEDS)]
            for start, title in titles.items()
        ),
    ]


def _ready() -> Table:
    if not (result := read_result("ready/scores")):
        return _NOT_RUN
    measures = {
        "aste_14res_overlap_f": "ASTE 14res | F1 of overlapping target and polarity",
        "aste_14res_exact_f": "ASTE 14res | F1 of exact target and polarity",
        "aste_14lap_overlap_f": "ASTE 14lap | F1 of overlapping target and polarity",
        "aste_14lap_exact_f": "ASTE 14lap | F1 of exact target and polarity",
        "rest16_no_opinion_recall": "SemEval rest16 | Sentences without opinions that get none",
        "roast_aspect_f": "ROAST | F1 of each review's aspects",
        "dmaste_towe_f": "DMASTE | F1 of exact opinion words, given the target",
        "dmaste_implicit_f": "DMASTE | F1 of implicit target and polarity",
        "dmaste_triplet_f": "DMASTE | F1 of exact target, polarity and opinion words",
    }
    return [
        ["Test set", "Measure", "Percent"],
        *([title, f"{100 * result['test'][key]:.1f}"] for key, title in measures.items()),
    ]


TABLES = {
    "speed": _speed,
    "ratios": _ratios,
    "scaling": _scaling,
    "export": _export,
    "curve": _curve,
    "ready": _ready,
}

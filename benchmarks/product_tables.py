"""The tables on speed, the learning curve, the report and `discover`."""

import json
from statistics import mean
from typing import Any

from .learning_curve import SEEDS
from .processes import RESULTS

Table = list[list[str]]

_NOT_RUN = [["Result", "Not run"]]
_RATE = "sentences_a_second"
_RATIOS = {
    "Speed, against release 9e4f18d": (_RATE, "ready", "release 9e4f18d"),
    "Speed, against SetFit ABSA": (_RATE, "ready", "SetFit ABSA"),
    "Speed, against our bare encoder": (_RATE, "ready", "bare encoder, int8"),
    "Speed, against CTranslate2's bare encoder": (
        _RATE,
        "ready",
        "bare encoder, int8, CTranslate2",
    ),
    "Time with 50 named aspects, against none": (_RATE, "ready", "ready with 50 named aspects"),
    "Time for one short text, against release 9e4f18d": ("latency_ms", "ready", "release 9e4f18d"),
    "Time of `analyze` on one line, against `import spacy`": (
        "seconds",
        "analyze, one line",
        "import spacy",
    ),
}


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
    def ratio(result: Any, measure: str, of: str, to: str) -> str:
        runs = result["systems"] | result.get("commands", {})
        return f"{runs[of][measure] / runs[to][measure]:.2f}" if {of, to} <= runs.keys() else ""

    results = read_results("speed/systems-*")
    rows = ([title, *(ratio(result, *it) for result in results)] for title, it in _RATIOS.items())
    return [["Ratio", *(result["machine"]["instructions"] for result in results)], *rows]


def _commands() -> Table:
    rows = [
        [result["machine"]["instructions"], name, f"{run['seconds']:.1f}", f"{run['peak_mb']:,}"]
        for result in read_results("speed/systems-*")
        for name, run in result.get("commands", {}).items()
    ]
    return [["Processor", "Command", "Seconds", "Peak memory, MB"], *rows] if rows else _NOT_RUN


def _service() -> Table:
    if not (result := read_result("speed/service")):
        return _NOT_RUN
    return [["Measure", "Value"], *([name, f"{it:,}"] for name, it in result["figures"].items())]


def _scaling() -> Table:
    if not (result := read_result("speed/scaling")):
        return _NOT_RUN
    return [
        ["Input", "Seconds", "Peak memory, MB"],
        *(
            [name, f"{run['seconds']:,.1f}", f"{run['peak_mb']:,}"]
            for name, run in result["inputs"].items()
        ),
    ]


def _int8() -> Table:
    if not (result := read_result("speed/int8")):
        return _NOT_RUN
    return [
        [
            "Model, test set and measure",
            "F1, float32",
            "F1, int8",
            "Texts with the very same opinions and scores alone, percent",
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
            return ""
        note = f" ({len(runs)} of {SEEDS[size]} seeds)" if len(runs) < SEEDS[size] else ""
        return f"{100 * mean(run['test'][score] for run in runs):.1f}{note}"

    def seconds(start: str, size: int) -> str:
        times = [run["train_seconds"] for run in _curve_runs(start, size) if run["train_seconds"]]
        return f"{mean(times):.0f}" if times else ""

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


def _report_trials() -> Table:
    if not (result := read_result("report/trials")):
        return _NOT_RUN
    rows = ([name, str(count)] for name, count in result["counts"].items())
    return [["Trial", f"Runs of {result['runs']}"], *rows]


def _report_speed() -> Table:
    if not (result := read_result("report/speed")):
        return _NOT_RUN
    rows = (
        [name, f"{value:,.{2 if value < 10 else 0}f}"] for name, value in result["measures"].items()
    )
    return [["Measure", f"{result['reviews']:,} reviews"], *rows]


def _discover() -> Table:
    ours, theirs = read_result("discover/ready"), read_result("discover/bertopic")
    if not (ours and theirs):
        return _NOT_RUN
    rows = [["Test set", "Sentences", "`discover`", "BERTopic, best", "BERTopic, defaults"]]
    for name, result in ours["test"].items():
        rival = theirs["test"][name]
        scores = result["ami"], rival["ami"], rival["settings"]["HDBSCAN, topics of 10 or more"]
        rows.append([name, str(result["sentences"]), *(f"{100 * it:.1f}" for it in scores)])
    return rows


TABLES = {
    "discover": _discover,
    "report_trials": _report_trials,
    "report_speed": _report_speed,
    "speed": _speed,
    "scaling": _scaling,
    "int8": _int8,
    "ratios": _ratios,
    "commands": _commands,
    "service": _service,
    "curve": _curve,
}

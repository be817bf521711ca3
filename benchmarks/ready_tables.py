"""The tables of the ready models' cards."""

from spacy.util import get_lang_class

from spacy_absa.ready.catalogue import MULTILINGUAL, READY_MODELS

from .product_tables import Table, read_result

_MEASURES = {
    "complaints_found": "Complaints found",
    "false_complaints": "False complaints",
    "praise_found": "Praise found",
    "target_f": "Target F1",
    "silent": "Sentences without opinions that get none",
    "tasd_f": "F1 of exact target, aspect and polarity",
    "request_f": "Request F1",
}
_HEARING = ("complaints_found", "false_complaints", "praise_found", "target_f")


def _ready() -> Table:
    scores = read_result("ready/ready")["test"]
    columns = {
        "mean": "Mean of the next two",
        "rest16": "SemEval rest16",
        "acos_laptop": "ACOS laptop",
        "aste_14res": "ASTE 14res",
        "nhs": "NHS answers",
    }
    table = _measures(scores, columns)
    # Only rest16 has sentences without an opinion.
    return [
        row if row[0] != _MEASURES["silent"] else [row[0], "", row[2], "", "", ""] for row in table
    ]


def _ready_own() -> Table:
    columns = {"own": "The ready model", "agreement": "A second reading"}
    return _measures(read_result("ready/ready")["test"], columns)


def _measures(scores: dict[str, dict[str, float]], columns: dict[str, str]) -> Table:
    def percent(name: str, key: str) -> str:
        return f"{100 * scores[name][key]:.1f}" if key in scores[name] else ""

    rows = ([title, *(percent(name, key) for name in columns)] for key, title in _MEASURES.items())
    return [["Percent", *columns.values()], *rows]


def _ready_misses() -> Table:
    cases = read_result("ready/ready")["cases"]
    return [
        ["Kind", "Text", "The model gives"],
        *(
            [
                case["kind"],
                " → ".join(filter(None, (case["question"], case["text"]))),
                "; ".join(case["found"]) or "Nothing",
            ]
            for case in cases
            if not case["holds"]
        ),
    ]


def _models() -> Table:
    means = {name: read_result(f"ready/{name}")["test"]["mean"] for name in READY_MODELS}
    scores = {name: {key: its[key] for key in _HEARING} for name, its in means.items()}
    return _measures(scores, {name: f"`{name}`" for name in scores})


def _languages() -> Table:
    scores = read_result(f"ready/{MULTILINGUAL}")["test"]
    titles = {
        **{lang: get_lang_class(lang).__name__ for lang in scores if len(lang) == 2},
        "mabsa": "Mean of M-ABSA",
        "rest16_es": "Spanish, native",
    }

    def row(name: str) -> list[str]:
        absent = f"{scores[name].get('absent_targets', 0):g}"
        return [titles[name], *(f"{100 * scores[name][key]:.1f}" for key in _HEARING), absent]

    header = ["Percent", *map(_MEASURES.__getitem__, _HEARING), "Targets not in their text, count"]
    return [header, *map(row, titles)]


READY_TABLES = {
    "ready": _ready,
    "ready_own": _ready_own,
    "ready_misses": _ready_misses,
    "models": _models,
    "languages": _languages,
}

"""The table on aspects by name."""

from .product_tables import Table, read_result

_SETS = {
    "laptop_described": "ACOS laptop, 17 names with descriptions",
    "laptop": "The same, names alone",
    "laptop_examples": "The same, descriptions and 50 examples",
    "rest16": "SemEval rest16, the words of its 12 labels",
    "oposum": "OPOSUM, 8 names each for six products",
}


def aspects_table() -> Table:
    ours, theirs = (read_result(f"aspects/{name}")["test"] for name in ("ready", "nli"))

    def row(name: str) -> list[float | None]:
        beside = [ours[name]["sample_f"], theirs[name]["f"]] if name in theirs else [None, None]
        return [ours[name]["f"], *beside]

    return [
        ["F1", "Ours", "Ours, 200 texts", "`bart-large-mnli`, the same 200"],
        *(
            [title, *("" if score is None else f"{100 * score:.1f}" for score in row(name))]
            for name, title in _SETS.items()
        ),
    ]


def aspects_speed_table() -> Table:
    rates = read_result("aspects/speed")["sentences_a_second"]
    rows = ([name, f"{rate:,.{2 if rate < 10 else 0}f}"] for name, rate in rates.items())
    return [["With the 17 laptop names", "Sentences a second"], *rows]

"""`python -m benchmarks.speed_plot` draws docs/speed.png from the speed benchmark's result."""

from matplotlib.figure import Figure

from .datasets import ROOT
from .product_tables import read_result

_OURS, _LIMIT, _OTHERS = "#1f5fa8", "#b9c4d0", "#c9701c"


def _colour(name: str) -> str:
    if name.startswith("bare"):
        return _LIMIT
    return _OTHERS if name.startswith(("SetFit", "TAS-BERT")) else _OURS


if __name__ == "__main__":
    systems = read_result("speed/systems")["systems"]
    rates = {name: run["sentences_a_second"] for name, run in systems.items()}
    figure = Figure(figsize=(7.5, 3.6), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh([*rates], [*rates.values()], color=[*map(_colour, rates)])
    axes.bar_label(bars, fmt=lambda rate: f"{rate:,.{1 if rate < 10 else 0}f}", padding=3)
    axes.invert_yaxis()
    axes.set_xlabel("Sentences a second on two cores")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(ROOT / "docs/speed.png", dpi=110)

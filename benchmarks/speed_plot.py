"""`python -m benchmarks.speed_plot` draws docs/speed.png from the speed benchmark's results."""

from matplotlib.figure import Figure

from .datasets import ROOT
from .product_tables import speed_by_processor

_OURS, _LIMIT, _OTHERS = "#1f5fa8", "#b9c4d0", "#c9701c"


def _colour(name: str) -> str:
    if name.startswith("bare"):
        return _LIMIT
    return _OTHERS if name.startswith(("SetFit", "TAS-BERT")) else _OURS


if __name__ == "__main__":
    by_processor = speed_by_processor()
    figure = Figure(figsize=(7.5, 3 * len(by_processor)), layout="constrained")
    panels = figure.subplots(len(by_processor), sharex=True, squeeze=False)[:, 0]
    for axes, (processor, systems) in zip(panels, by_processor.items(), strict=True):
        rates = {name: run["sentences_a_second"] for name, run in systems.items()}
        bars = axes.barh([*rates], [*rates.values()], color=[*map(_colour, rates)])
        axes.bar_label(bars, fmt=lambda rate: f"{rate:,.{1 if rate < 10 else 0}f}", padding=3)
        axes.invert_yaxis()
        axes.set_title(processor, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("Sentences a second on two cores")
    figure.savefig(ROOT / "docs/speed.png", dpi=110)

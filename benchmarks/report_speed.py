"""How long the report takes to write and to open: `python -m benchmarks.report_speed`.

Reviews are five corpus sentences each, with over a thousand targets, 300 products and three years
of dates. It needs `chromium` on PATH, and fails if a figure is over its limit.
"""

import json
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import typer
from playwright.sync_api import sync_playwright

from spacy_absa.data.locate import locate
from spacy_absa.data.record import Label, Record, TextSpan, placed
from spacy_absa.formats import read_labelled, write_records

from .processes import RESULTS, SPACY_ABSA, measure, provenance, save

CORPUS = Path(__file__).parent.parent / "corpus/starter.jsonl"
_LIMITS = {
    "Seconds to open": 3,
    "Seconds for the slowest filter or search": 0.3,
    "Share of the analysis's time": 0.25,
}
# They add up, and are then taken off again. The widest views are the slowest.
_FILTERS = [
    ("from", "2023-02-01"),
    ("polarity", "negative"),
    ("rating", "1"),
    ("by.product", "Product 7"),
    *((name, "") for name in ("by.product", "rating", "polarity", "from")),
    ("q", "service"),
    ("q", ""),
]
_PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)));"
_READY = f"async () => {{ while (!document.querySelector('.ready')) {_PAINTED} {_PAINTED} }}"
_FILTER = f"""async ([name, value]) => {{
    const start = performance.now(), control = document.forms[0].elements[name];
    control.value = value;
    control.dispatchEvent(new Event("input", {{bubbles: true}}));
    control.dispatchEvent(new KeyboardEvent("keydown", {{bubbles: true, key: "Enter"}}));
    {_PAINTED}
    return performance.now() - start;
}}"""
_QUOTES = f"""async () => {{
    const start = performance.now();
    document.querySelector("#fix button").click();
    {_PAINTED}
    return performance.now() - start;
}}"""


def invent_reviews(count: int) -> Iterator[Record]:
    sentences = [row.record for row in read_labelled(CORPUS)]
    for sentence in sentences:
        sentence["opinions"] = [locate(sentence["text"], op)[0] for op in sentence["opinions"]]
    chance = random.Random(0)
    for number in range(count):
        text, labels = "", []
        for sentence in chance.sample(sentences, 5):
            start, text = len(text), f"{text}{sentence['text']} "
            labels += [_moved(label, text, start) for label in sentence["opinions"]]
        day = date(2023, 1, 1) + timedelta(chance.randrange(3 * 365))
        meta = {"product": f"Product {chance.randrange(300)}", "date": str(day)}
        complaints = sum(label["polarity"] == "negative" for label in labels)
        meta["stars"] = str(min(5, max(1, chance.randint(4, 6) - complaints)))
        yield {"id": number, "text": text, "meta": meta, "opinions": labels}


def _moved(label: Label, text: str, start: int) -> Label:
    """The label of the sentence that ends `text` and begins at `start`."""

    def move(span: TextSpan) -> TextSpan:
        if isinstance(span, str):
            return span
        return placed(text, start + span["start"], start + span["end"])

    return {
        **label,
        "target": label["target"] and move(label["target"]),
        "opinion_words": [*map(move, label["opinion_words"])],
        "sentence": {"start": start, "end": len(text) - 1},
    }


def time_in_browser(chromium: str, path: Path) -> dict[str, float]:
    """Seconds until a new browser has painted the page, and then each thing that a reader does."""
    seconds = {}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(600_000)
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.evaluate(_READY)
        seconds["open"] = time.perf_counter() - start
        for name, value in _FILTERS:
            seconds[f"{name}={value}"] = page.evaluate(_FILTER, [name, value]) / 1000
        seconds["quotes"] = page.evaluate(_QUOTES) / 1000
    return seconds


def main(reviews: int = 100_000, analysed: int = 3_000, runs: int = 5) -> None:
    """The time of the whole analysis is worked out from that of the first `analysed` reviews."""
    chromium = shutil.which("chromium") or sys.exit("This needs chromium on PATH.")
    with tempfile.TemporaryDirectory() as folder:
        results, page = Path(folder, "opinions.jsonl"), Path(folder, "report.html")
        write_records(invent_reviews(reviews), results)
        columns = ["--by", "product", "--date", "date", "--rating", "stars"]
        writing = measure(*SPACY_ABSA, "report", results, "-o", page, *columns)
        start_up, sample = (_time_analysis(Path(folder), count) for count in (1, analysed))
        analysis = start_up + (sample - start_up) * reviews / analysed
        timings = [time_in_browser(chromium, page) for _ in range(runs)]
        seconds = {name: statistics.median(run[name] for run in timings) for name in timings[0]}
        page_mb = page.stat().st_size / 2**20
    opening, quoting = seconds.pop("open"), seconds.pop("quotes")
    measures = {
        "Seconds to open": opening,
        "Seconds for the slowest filter or search": max(seconds.values()),
        "Seconds to open a theme's quotes": quoting,
        "Size of the page, MB": page_mb,
        "Seconds to write": writing.seconds,
        "Share of the analysis's time": writing.seconds / analysis,
        "Peak memory to write, MB": writing.peak_mb,
    }
    result = {"reviews": reviews, "measures": measures, "filters": seconds}
    save(result | provenance(), RESULTS / "report/speed.json")
    print(json.dumps(result, indent=1))
    if missed := [name for name, most in _LIMITS.items() if measures[name] > most]:
        sys.exit(f"Over the limit: {', '.join(missed)}.")


def _time_analysis(folder: Path, reviews: int) -> float:
    texts = folder / f"texts-{reviews}.jsonl"
    write_records(({"text": record["text"]} for record in invent_reviews(reviews)), texts)
    return measure(*SPACY_ABSA, "analyze", texts, "-o", folder / f"out-{reviews}.jsonl").seconds


if __name__ == "__main__":
    typer.run(main)

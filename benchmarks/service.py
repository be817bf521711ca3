"""The memory, latency and install of docs/serving.md: `python -m benchmarks.service FILE`."""

import json
import os
import re
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from importlib.metadata import distribution
from pathlib import Path
from statistics import median
from typing import Any

import typer
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from spacy_absa.cli.messages import reports_errors

from .datasets import ROOT
from .processes import megabytes, provenance, save
from .speed import SPEED, ReviewsArgument, read_reviews
from .speed_probe import SHORT_TEXT

_REQUESTS = 200
_CALLERS = 8


def service_code() -> str:
    page = (ROOT / "docs/serving.md").read_text("utf-8")
    return str(re.findall(r"^```python\n(.*?)^```", page, re.S | re.M)[0])


def post(port: int, body: str) -> tuple[int, Any]:
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("POST", "/", body.encode())
        reply = connection.getresponse()
        return reply.status, json.load(reply)


def install_mb() -> int:
    """The files of this package, and of all that it requires, as installed here."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    files = set(ROOT.glob("spacy_absa/**/*"))
    waiting, seen = [*map(Requirement, project["dependencies"])], set()
    while waiting:
        needed = waiting.pop()
        for extra in {"", *needed.extras}:
            if (key := (canonicalize_name(needed.name), extra)) not in seen:
                seen.add(key)
                installed = distribution(needed.name)
                files |= {Path(file.locate()) for file in installed.files or []}
                further = map(Requirement, installed.requires or [])
                waiting += [
                    it for it in further if not it.marker or it.marker.evaluate({"extra": extra})
                ]
    return sum(file.stat().st_size for file in files if file.is_file()) // 2**20


def _timings(port: int, reviews: list[str]) -> dict[str, float]:
    def milliseconds(text: str) -> float:
        started = time.perf_counter()
        status, reply = post(port, json.dumps([text]))
        assert status == 200, reply
        return 1000 * (time.perf_counter() - started)

    figures = {
        "One short sentence, ms": median(map(milliseconds, [SHORT_TEXT] * _REQUESTS)),
        "One restaurant review, ms": median(map(milliseconds, reviews[:_REQUESTS])),
    }
    started = time.perf_counter()
    with ThreadPoolExecutor(_CALLERS) as callers:
        times = list(callers.map(milliseconds, reviews[-_REQUESTS:]))
    return figures | {
        f"One review with {_CALLERS} callers at once, ms": median(times),
        f"Reviews a second with {_CALLERS} callers": len(times) / (time.perf_counter() - started),
    }


def serve(path: ReviewsArgument) -> None:
    reviews, command = read_reviews(path), [sys.executable, "-c", service_code(), "0"]
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as service:
        assert service.stdout is not None
        try:
            figures = _timings(int(service.stdout.readline()), reviews)
        finally:
            service.terminate()
        peak = megabytes(os.wait4(service.pid, 0)[2].ru_maxrss)
    figures |= {"Peak memory, MB": peak, "Install, MB": install_mb()}
    rounded = {name: round(value, 1) for name, value in figures.items()}
    save({**provenance(), "figures": rounded}, SPEED / "service.json")


if __name__ == "__main__":
    typer.run(reports_errors(serve))

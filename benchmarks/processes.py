"""Running a command as a measured process, and saying where and on what code."""

import json
import platform
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import torch

from spacy_absa.errors import UsageError

from .datasets import ROOT

RESULTS = ROOT / "benchmarks/results"
ASSETS = ROOT / "assets"
MODELS = ROOT / "training/benchmarks"
SPACY_ABSA = (sys.executable, "-m", "spacy_absa")
# A process's peak memory starts at its parent's, so a small one stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[2:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - started, peak, file=report)
sys.exit(status)
"""


class Usage(NamedTuple):
    seconds: float
    peak_mb: int


def measure(*command: object) -> Usage:
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile() as report:
        launch = [sys.executable, "-I", "-S", "-c", _LAUNCHER, report.name, *words]
        if subprocess.run(launch, cwd=ROOT).returncode:
            raise UsageError(f"This command failed: {' '.join(words)}")
        seconds, peak = map(float, report.read().split())
    return Usage(seconds, megabytes(peak))


def megabytes(max_rss: float) -> int:
    return int(max_rss) // (2**20 if sys.platform == "darwin" else 2**10)


def script(name: str) -> tuple[str, Path]:
    """Python's arguments for a script of ours that SetFit's environment can run.

    With the checkout on its path, spaCy would load our entry points there, and fail.
    """
    return "-I", ROOT / "benchmarks" / f"{name}.py"


def setfit_python() -> Path:
    python = ROOT / ".venv-setfit/bin/python"
    if not python.exists():
        raise UsageError("SetFit needs an environment of its own: see docs/benchmarks.md.")
    return python


def provenance() -> dict[str, Any]:
    commit = subprocess.check_output(["git", "describe", "--always", "--dirty"], cwd=ROOT)
    return {
        "commit": commit.decode().strip(),
        "machine": {
            "platform": f"{platform.system()} {platform.machine()}",
            "instructions": torch.backends.cpu.get_cpu_capability(),
            "threads": torch.get_num_threads(),
            "torch": torch.__version__,
        },
    }


def save(result: dict[str, Any], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(result, indent=1) + "\n")

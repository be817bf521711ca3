"""Running a command as a measured process, and saying where and on what code."""

import json
import os
import platform
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import torch

from spacy_absa.errors import UsageError

from .datasets import ROOT

RESULTS = ROOT / "benchmarks/results"
ASSETS = ROOT / "assets"
MODELS = ROOT / "training/benchmarks"
SPACY_ABSA = (sys.executable, "-m", "spacy_absa")


class Usage(NamedTuple):
    seconds: float
    peak_mb: int


def measure(*command: object) -> Usage:
    words = [str(word) for word in command]
    started = time.perf_counter()
    with subprocess.Popen(words, cwd=ROOT) as process:
        status, peak_mb = wait_for(process)
    if status:
        raise UsageError(f"This command failed: {' '.join(words)}")
    return Usage(time.perf_counter() - started, peak_mb)


def wait_for(process: subprocess.Popen[bytes]) -> tuple[int, int]:
    """Its status, and its peak memory in MB."""
    _, status, usage = os.wait4(process.pid, 0)
    return status, usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)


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

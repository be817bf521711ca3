"""However a run is cut short or shared out, the file that it ends with is the same."""

import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from tqdm import tqdm
from typer.testing import CliRunner

from spacy_absa.analysis import batches as analysis
from spacy_absa.analysis.journal import journal_beside
from spacy_absa.analysis.workers import ModelChoice, usable_cpus
from spacy_absa.cli import app
from tests.samples import TEXTS, parse_jsonl, write_jsonl

needs_workers = pytest.mark.skipif(
    os.name != "posix" or usable_cpus() < 2, reason="needs two CPUs and POSIX signals"
)


class Job:
    def __init__(self, folder, model, rows, output="out.jsonl"):
        records = [{"id": number, "text": TEXTS[number % 5]} for number in range(rows)]
        records[1]["text"] = 7
        self.source = write_jsonl(folder / "in.jsonl", records)
        self.output = folder / output
        self.journal = folder / f"{output}.unfinished/records.jsonl"
        self.model = model
        self.command = self.changed()

    def changed(self, model=None, output=None):
        model, output = str(model or self.model), str(output or self.output)
        return ["analyze", str(self.source), "--model", model, "-o", output]

    def wait_for_results(self):
        deadline = time.monotonic() + 300
        while not (self.journal.exists() and self.journal.stat().st_size):
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def uninterrupted_output(self, run):
        whole = self.output.with_name(f"whole{self.output.suffix}")
        run(*self.changed(output=whole))
        return whole.read_bytes()


@pytest.fixture
def seen_batches(monkeypatch):
    """The batches of four rows that reach the model."""
    seen, analyze_texts = [], analysis.analyze_texts

    def watched(nlp, texts, questions):
        seen.append(texts)
        return analyze_texts(nlp, texts, questions)

    monkeypatch.setattr(analysis, "_ROWS_A_BATCH", 4)
    monkeypatch.setattr(analysis, "analyze_texts", watched)
    return seen


@pytest.fixture
def interrupt(monkeypatch, seen_batches):
    """Runs a job, with Ctrl-C in its third batch."""
    analyze_texts = analysis.analyze_texts

    def interrupted(nlp, texts, questions):
        if len(seen_batches) == 2:
            raise KeyboardInterrupt
        return analyze_texts(nlp, texts, questions)

    def interrupt(job):
        with monkeypatch.context() as patch:
            patch.setattr(analysis, "analyze_texts", interrupted)
            result = CliRunner().invoke(app, job.command)
        assert result.exit_code == 130
        assert "8 of 14 rows are kept" in result.stderr
        assert not job.output.exists()
        seen_batches.clear()

    return interrupt


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv", "out.parquet"])
def test_resuming_does_only_the_rest(run, interrupt, seen_batches, tiny_model, tmp_path, output):
    job = Job(tmp_path, tiny_model, 14, output)
    interrupt(job)
    said = run(*job.command, "--resume").stderr
    assert [*map(len, seen_batches)] == [4, 2]
    assert "Carrying on after 8 finished rows." in said
    assert "Found 15 opinions in 13 texts." in said
    assert "1 row could not be analysed" in said
    assert set(tmp_path.iterdir()) == {job.source, job.output}
    assert job.output.read_bytes() == job.uninterrupted_output(run)


@pytest.mark.parametrize("tail", [b"", b'{"id": 6, "te', b'{"id": 6}', b"\0\0\0\n{}\n"])
def test_a_batch_that_a_crash_cut_short_goes_on_after_its_last_whole_row(
    run, interrupt, seen_batches, tiny_model, tmp_path, tail
):
    job = Job(tmp_path, tiny_model, 14)
    interrupt(job)
    job.journal.write_bytes(b"".join(job.journal.read_bytes().splitlines(True)[:6]) + tail)
    assert "after 6 finished rows" in run(*job.command, "--resume").stderr
    assert [*map(len, seen_batches)] == [4, 4]
    assert job.output.read_bytes() == job.uninterrupted_output(run)


def test_progress_counts_whole_batches_from_where_the_run_resumes(
    run, interrupt, tiny_model, tmp_path, monkeypatch
):
    job = Job(tmp_path, tiny_model, 14)
    interrupt(job)
    monkeypatch.setattr(
        sys.modules["spacy_absa.cli.analyze"],
        "tqdm",
        lambda **options: tqdm(**options | {"delay": 0, "mininterval": 0, "miniters": 1}),
    )
    said = run(*job.command, "--resume").stderr
    assert set(re.findall(r"(\d+)/14 \[[\d:]+<[\d:]+, +[\d.]+", said)) == {"12", "14"}


def test_resuming_refuses_any_change_and_loses_nothing(run, fail, interrupt, tiny_model, tmp_path):
    job = Job(tmp_path, tiny_model, 14)
    interrupt(job)
    kept, original = job.journal.read_bytes(), job.source.read_bytes()
    moved = shutil.copytree(tiny_model, tmp_path / "moved")
    changed = shutil.copytree(tiny_model, tmp_path / "changed")
    (changed / "meta.json").write_text((changed / "meta.json").read_text() + " ")
    for options, message in [
        (["--question", "Cons"], "--question changed"),
        (["--threshold", "0.9", "--id-column", "id"], "--id-column and --threshold changed"),
        (["--text-column", "TEXT"], "--text-column changed"),
        (["--terms", "pasta"], "--terms changed"),
    ]:
        fail(*job.command, *options, "--resume", saying=message)
    fail(*job.changed(changed), "--resume", saying="the model changed")
    fail(*job.changed(tmp_path / "misspelt"), saying="no trained pipeline")
    job.source.write_bytes(original.replace(b"tasty", b"nasty"))
    fail(*job.command, "--resume", saying="the input changed")
    assert job.journal.read_bytes() == kept
    job.source.write_bytes(original)
    assert "after 8 finished rows" in run(*job.changed(moved), "--resume").stderr


def test_aspects_count_by_their_content(run, fail, interrupt, ready, monkeypatch, tmp_path):
    monkeypatch.setattr(ModelChoice, "load", lambda _: ready)
    job, aspects = Job(tmp_path, "ready", 14), tmp_path / "aspects.yaml"
    aspects.write_text("food:\nstaff:\n")
    job.command += ["--aspects", str(aspects)]
    interrupt(job)
    aspects.write_text("food: pasta\nstaff:\n")
    fail(*job.command, "--resume", saying="--aspects changed")
    assert "after 8 finished" in run(*job.changed(), "--aspects", "food,staff", "--resume").stderr


def test_forgetting_resume_keeps_the_finished_rows(
    run, interrupt, seen_batches, tiny_model, tmp_path
):
    job = Job(tmp_path, tiny_model, 14)
    interrupt(job)
    assert "Carrying on after 8 finished rows." in run(*job.command).stderr
    assert [*map(len, seen_batches)] == [4, 2]


def test_a_run_starts_again_unless_it_can_resume(run, interrupt, tiny_model, tmp_path):
    job = Job(tmp_path, tiny_model, 14)
    interrupt(job)
    write_jsonl(job.source, [{"text": TEXTS[3]}])
    assert "starting again" in run(*job.command).stderr
    assert parse_jsonl(job.output.read_text()) == [{"text": TEXTS[3], "opinions": []}]
    assert "nothing to resume" in run(*job.command, "--resume").stderr


def test_two_runs_cannot_write_one_file(fail, tiny_model, tmp_path):
    job = Job(tmp_path, tiny_model, 14)
    with journal_beside(job.output):
        fail(*job.command, saying="Another run is writing")


@pytest.mark.parametrize(("output", "rows"), [("out.jsonl", 200), ("out.json", 80)])
def test_a_run_that_ran_out_of_room_resumes(run, fail, tiny_model, tmp_path, output, rows):
    """Room runs out in the journal, or in the final file, which is a little longer."""
    resource = pytest.importorskip("resource")
    room = len(Job(tmp_path, tiny_model, 80).uninterrupted_output(run)) + 10
    job = Job(tmp_path, tiny_model, rows, output)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        full = job.output if rows == 80 else f"{job.output}.unfinished/records.jsonl"
        result = fail(*job.command, saying=f"{full}: File too large")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert f"80 of {rows} rows are kept" in result.stderr
    assert not job.output.exists()
    run(*job.command, "--resume")
    assert job.output.read_bytes() == job.uninterrupted_output(run)


@needs_workers
def test_ctrl_c_stops_the_workers_and_others_carry_on(run, tiny_model, tmp_path):
    job = Job(tmp_path, tiny_model, 4000)
    with subprocess.Popen(
        [sys.executable, "-m", "spacy_absa", *job.command, "--jobs", "2"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell starts its background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            job.wait_for_results()
        finally:
            os.killpg(process.pid, signal.SIGINT)
        # This returns only once the workers, too, have let go of standard error.
        said = process.communicate(timeout=120)[1]
    assert process.returncode == 130
    assert said.endswith("add --resume to the same command.\nInterrupted.\n")
    assert "Traceback" not in said
    assert not job.output.exists()
    assert "Carrying on" in run(*job.command, "--jobs", 2, "--resume").stderr
    assert job.output.read_bytes() == job.uninterrupted_output(run)


@needs_workers
def test_a_killed_worker_is_reported(fail, tiny_model, tmp_path):
    job = Job(tmp_path, tiny_model, 20_000)
    earlier = set(multiprocessing.active_children())

    def kill_a_worker():
        job.wait_for_results()
        (set(multiprocessing.active_children()) - earlier).pop().kill()

    with ThreadPoolExecutor() as pool:
        pool.submit(kill_a_worker)
        result = fail(*job.command, "--jobs", 2, saying="A worker was killed by signal 9")
    assert "add --resume" in result.stderr
    assert not job.output.exists()
    assert set(multiprocessing.active_children()) == earlier

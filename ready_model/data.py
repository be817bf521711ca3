"""Writes the data of each step of the `ready` workflow in project.yml."""

import io
import random
import subprocess
import tarfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import spacy
import typer
from tqdm import tqdm

from benchmarks.datasets import ROOT
from spacy_absa.analysis.batches import analyze_rows
from spacy_absa.cli.messages import say
from spacy_absa.data.record import Record
from spacy_absa.formats import read_labelled, write_records
from spacy_absa.formats.research.reviews import english_sentences

from .cases import CASES
from .labels import read_labels, sentence_record
from .mabsa import LANGUAGES, read_mabsa
from .run_ons import run_ons
from .slips import with_slips
from .sources import SOURCES, benchmark_wordings, read_reviews, wording

FOLDER = ROOT / "assets/ready"

# The weights of this commit have learned the open sets' published labels, and `corpus/general`.
_START = "9e4f18d:spacy_absa/en_ready"
_SMALL_DEV_SENTENCES = 300
_RUN_ONS = 1000
_SLIPS = 2500
_MORE_FOR_THE_TEACHER, _TOPICS_FOR_THE_TEACHER = 26_000, 12_000

app = typer.Typer()


@app.command()
def sources() -> None:
    """The labelled sentences by part, the real ones that are left, and the starting weights."""
    labelled = list(read_labels())
    parts = {
        name: [record for part, record in labelled if part == name]
        for name in ("train", "dev", "test")
    }
    # Two writers may use the same sentence.
    held_out = {_key(record) for record in parts["dev"] + parts["test"]}
    written = unseen(read_records(*sorted(ROOT.glob("corpus/written/*.jsonl"))))
    written = [it for it in written if _key(it) not in held_out]
    parts["train"] = [it for it in unseen(parts["train"]) if _key(it) not in held_out] + written
    parts["small-dev"] = random.Random(0).sample(parts["dev"], _SMALL_DEV_SENTENCES)
    general = unseen(read_records(*sorted(ROOT.glob("corpus/general/*.jsonl"))))
    unasked = [record for record in parts["train"] if "question" not in record]
    parts["broad"] = parts["train"] + general
    requests = [it for it in parts["train"] if any(op["request"] for op in it["opinions"])]
    extra = run_ons(unasked, _RUN_ONS) + with_slips(parts["train"], _SLIPS)
    parts["final"] = parts["train"] + requests + extra
    parts["accurate"] = random.Random(0).sample(parts["final"], _MORE_FOR_THE_TEACHER)
    parts["accurate-topics"] = random.Random(0).sample(parts["broad"], _TOPICS_FOR_THE_TEACHER)
    known = {_key(record) for _, record in labelled}
    left = {_key(record): record for record in unseen(_real_sentences())}
    parts["unlabelled"] = [record for key, record in left.items() if key[0] and key not in known]
    for name, records in parts.items():
        write_part(name, records)
    archive = subprocess.check_output(["git", "archive", _START], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(FOLDER / "start", filter="data")


@app.command()
def taught(teacher: Path) -> None:
    """Our labels, and those that the pipeline TEACHER gives the real sentences that are left."""
    rows = analyze_rows(spacy.load(teacher), read_labelled(FOLDER / "unlabelled.jsonl"))
    records = [row.record for row in tqdm(rows, unit=" sentences") if not row.problem]
    # The teacher has seen too few requests to teach them.
    for label in (label for record in records for label in record["opinions"]):
        del label["request"]
    write_part("taught", read_records(FOLDER / "train.jsonl") + records)


def _real_sentences() -> Iterator[Record]:
    for source in SOURCES:
        for number, review in enumerate(read_reviews(source)):
            # CEBaB's edits are near copies of its reviews.
            if review.part == "train" and not review.is_edit:
                for it in english_sentences(review.text):
                    yield sentence_record(source, number, review, it["start"], it["end"])


def _key(record: Record) -> tuple[str, str | None]:
    return wording(record["text"]), record.get("question")


def unseen(records: Iterable[Record]) -> list[Record]:
    return [record for record in records if wording(record["text"]) not in _held_back()]


@cache
def _held_back() -> set[str]:
    mabsa = (read_mabsa(lang, part) for lang in LANGUAGES for part in ("dev", "test"))
    texts = [case.text for case in CASES] + [it["text"] for records in mabsa for it in records]
    return benchmark_wordings() | {*map(wording, texts)} - {""}


def read_records(*paths: Path) -> list[Record]:
    return [row.record for path in paths for row in read_labelled(path)]


def write_part(name: str, records: list[Record]) -> None:
    path = FOLDER / f"{name}.jsonl"
    path.unlink(missing_ok=True)
    write_records(records, path)
    say(f"{name}: {len(records):,} sentences")


if __name__ == "__main__":
    app()

"""One run of `analyze`: from the input files to the output, carrying on where it can."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from stat import S_ISREG

from ..data.aspects import OTHER
from ..data.record import Record, Row, bare_mentions
from ..data.row_numbers import with_source_rows
from ..errors import UsageError
from ..formats import ReadOptions, input_files, output_format, read_inputs, write_records
from ..formats.files import STANDARD_STREAM, extension, refuse_to_overwrite
from .fingerprint import fingerprint
from .journal import Fingerprint, Journal, journal_beside
from .language import FOR_OTHER_LANGUAGES, FOREIGN
from .terms import with_mentions
from .workers import Analyzer, ModelChoice, running, usable_cpus

Say = Callable[[str], None]
# Takes the rows, how many there are in all, and how many were done before them.
Progress = Callable[[Iterable[Row], int | None, int], AbstractContextManager[Iterator[Row]]]


@dataclass(frozen=True)
class Job:
    sources: Sequence[Path]
    reading: ReadOptions
    model: ModelChoice
    output: Path
    processes: int = 1
    # Whether the finished rows of another run are an error. Those of this one are always used.
    resume: bool = False
    # The files of aspects and terms. They may lie in a folder of texts.
    lists: Sequence[Path] = ()


class _NothingAnalysed(UsageError):
    pass


@dataclass
class Tally:
    # What goes before a row's place: the file's name, where the place does not hold it.
    source: str
    texts: int = 0
    opinions: int = 0
    others: int = 0
    mentions: int = 0
    bare_mentions: int = 0
    failed: int = 0
    foreign: int = 0
    first_error: str | None = None

    def count(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            if "error" in record:
                self.failed += 1
                self.foreign += FOREIGN in record["error"]
                self.first_error = self.first_error or self.source + record["error"]
            else:
                self._count_results(record)
            yield record
        if self.failed and not self.texts:
            advice = f" {FOR_OTHER_LANGUAGES}" if self.foreign else ""
            raise _NothingAnalysed(f"{self.first_error}. No row was analysed.{advice}")

    def _count_results(self, record: Record) -> None:
        self.texts += 1
        self.opinions += len(record["opinions"])
        self.others += sum(label.get("aspect") == OTHER for label in record["opinions"])
        self.mentions += len(record.get("mentions", []))
        self.bare_mentions += len(bare_mentions(record))


def analyze_files(job: Job, say: Say, progress: Progress) -> Tally:
    output_format(job.output)
    _refuse_output_among_inputs(job)
    files = input_files(job.sources, say, job.lists)
    refuse_to_overwrite(job.output, *files, *job.lists)
    # A pipe is not, and a missing file is reported here, before any slow work.
    rereadable = all(path != STANDARD_STREAM and S_ISREG(path.stat().st_mode) for path in files)
    resumable = rereadable and job.output != STANDARD_STREAM
    if job.resume and not resumable:
        raise UsageError("--resume needs a file as INPUT and a file to write, named with -o.")
    if (processes := min(job.processes, usable_cpus())) < job.processes:
        say(f"Using --jobs {processes}, one for each CPU.")

    tally = Tally("" if any(files.values()) else f"{job.sources[0]}, ")
    rows, total = saying_notes(read_inputs(files, job.reading), say), None
    if rereadable:
        total = _count_rows(tally.source, rows)
        rows = read_inputs(files, job.reading)
    # Nobody looks up a row of Parquet in a spreadsheet.
    if not any(extension(path) == ".parquet" for path in files):
        rows = with_source_rows(rows)

    with running(job.model, processes) as analyzer:
        if resumable:
            with journal_beside(job.output) as journal:
                _begin(journal, fingerprint(files, job.reading, job.model), job.resume, say)
                try:
                    results = _results(analyzer, islice(rows, journal.count, None), job.model.terms)
                    with progress(results, total, journal.count) as analyzed:
                        journal.extend(row.record for row in analyzed)
                    write_records(tally.count(journal.records()), job.output, lang=analyzer.lang)
                    journal.discard()
                except _NothingAnalysed:
                    journal.discard()
                    raise
                finally:
                    if journal.count:
                        say(
                            f"{job.output} was not written. The results of {journal.count:,} of "
                            f"{total:,} rows are kept in {journal.path}. "
                            "To carry on, add --resume to the same command."
                        )
        else:
            with progress(_results(analyzer, rows, job.model.terms), total, 0) as analyzed:
                records = (row.record for row in analyzed)
                write_records(tally.count(records), job.output, lang=analyzer.lang)
    return tally


def _results(analyzer: Analyzer, rows: Iterable[Row], terms: Sequence[str]) -> Iterator[Row]:
    return with_mentions(analyzer.analyze(rows), terms) if terms else analyzer.analyze(rows)


def _refuse_output_among_inputs(job: Job) -> None:
    for source in job.sources:
        if job.output != STANDARD_STREAM and source.resolve() in job.output.resolve().parents:
            raise UsageError(
                f"{job.output} is in the folder {source}, where the next run would read it. "
                "Write it somewhere else."
            )


def saying_notes(rows: Iterable[Row], say: Say) -> Iterator[Row]:
    for row in rows:
        for note in row.notes:
            say(note.detail)
        yield row


def _count_rows(source: str, rows: Iterable[Row]) -> int:
    """Reading the input once beforehand also refuses a hopeless one before any slow work."""
    count, readable, first_problem = 0, False, None
    for row in rows:
        count += 1
        readable = readable or not row.problem
        first_problem = first_problem or f"{row.place}: {row.problem}"
    if count and not readable:
        raise UsageError(f"{source}{first_problem}. No row can be read.")
    return count


def _begin(journal: Journal, run: Fingerprint, resume: bool, say: Say) -> None:
    if not journal.has_records():
        if resume:
            say(f"There is nothing to resume in {journal.folder}. Starting from the first row.")
        journal.start(run)
    elif not (obstacle := journal.obstacle(run)):
        journal.resume()
        say(f"Carrying on after {journal.count:,} finished row{'s' * (journal.count != 1)}.")
    elif resume:
        raise UsageError(
            f"Cannot resume: {obstacle}. Change that back, or leave out --resume to start again."
        )
    else:
        say(f"No --resume, and {obstacle}: starting again.")
        journal.start(run)

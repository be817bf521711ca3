"""Running a pipeline over rows, in this process or in several others."""

import gc
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from multiprocessing.connection import Connection, wait
from typing import Any

import torch
from spacy.language import Language

from ..data.aspects import Aspect
from ..data.record import Row
from ..errors import UsageError
from ..pipeline.loading import load_pipeline, use_gpu
from ..text.scripts import ANY_LANGUAGE
from .batches import Result, analyze_rows, analyze_texts, batches, readable_texts, with_results
from .terms import aim_at_terms

# Lets the others carry on while one worker is held up by a slow batch.
_BATCHES_A_WORKER = 3


@dataclass(frozen=True)
class ModelChoice:
    name: str
    threshold: float | None = None
    gpu_id: int = -1
    aspects: tuple[Aspect, ...] = ()
    terms: tuple[str, ...] = ()

    def load(self) -> Language:
        use_gpu(self.gpu_id)
        nlp = load_pipeline(self.name, self.threshold, self.aspects)
        if self.terms:
            aim_at_terms(nlp, self.terms)
        return nlp


@dataclass(frozen=True)
class Analyzer:
    lang: str
    analyze: Callable[[Iterable[Row]], Iterator[Row]]


@contextmanager
def running(model: ModelChoice, jobs: int) -> Iterator[Analyzer]:
    """The model, loaded once for each job. The jobs share the threads that one would have."""
    if jobs == 1:
        nlp = model.load()
        yield Analyzer(nlp.lang or ANY_LANGUAGE, partial(analyze_rows, nlp))
        return
    with ExitStack() as stack:
        workers = []
        for _ in range(jobs):
            workers.append(_Worker(model, threads=max(1, torch.get_num_threads() // jobs)))
            stack.callback(workers[-1].stop)
        langs = [worker.receive() for worker in workers]
        yield Analyzer(langs[0], partial(_share_out, workers))


def usable_cpus() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Worker:
    """A process with a pipe of its own, so that either end notices when the other is killed.

    The standard pools share one queue, and can then wait for ever.
    """

    def __init__(self, model: ModelChoice, threads: int) -> None:
        # Neither torch's threads nor CUDA survive a fork.
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, model, threads), daemon=True)
        # The worker inherits this, so Ctrl-C prints no traceback even while it is importing.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
            theirs.close()

    def send(self, texts: list[str], questions: list[str | None]) -> None:
        # The next `receive` reports a worker that is gone.
        with suppress(ConnectionError):
            self.connection.send((texts, questions))

    def receive(self) -> Any:
        try:
            reply = self.connection.recv()
        except (EOFError, OSError):
            self._process.join()
            code = self._process.exitcode or 0
            fate = f"was killed by signal {-code}" if code < 0 else f"ended with status {code}"
            raise UsageError(f"A worker {fate}. If memory ran out, use fewer --jobs.") from None
        if isinstance(reply, UsageError):
            raise reply
        return reply

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.connection.close()


def _serve(connection: Connection, model: ModelChoice, threads: int) -> None:
    """Replies with the model's language, and then with the results of each batch of texts."""
    # Windows does not inherit it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    torch.set_num_threads(threads)
    # The word-piece tokenizer has a thread pool of its own.
    os.environ["RAYON_NUM_THREADS"] = str(threads)
    with suppress(EOFError, OSError):
        try:
            nlp = model.load()
            # The collector would go through all of spaCy and torch every few batches.
            gc.freeze()
            connection.send(nlp.lang or ANY_LANGUAGE)
            while True:
                connection.send(analyze_texts(nlp, *connection.recv()))
        except UsageError as error:
            connection.send(error)


@dataclass
class _Task:
    rows: list[Row]
    results: list[Result] | None = None


def _share_out(workers: list[_Worker], rows: Iterable[Row]) -> Iterator[Row]:
    """A worker has one batch at a time, so the two ends of a pipe never both write."""
    waiting = batches(rows)
    idle = list(workers)
    busy: dict[Any, tuple[_Worker, _Task]] = {}
    in_order: deque[_Task] = deque()
    while True:
        room = len(workers) * _BATCHES_A_WORKER - len(in_order)
        for batch in islice(waiting, min(len(idle), room)):
            worker, task = idle.pop(), _Task(batch)
            worker.send(*readable_texts(batch))
            busy[worker.connection] = worker, task
            in_order.append(task)
        if not in_order:
            return
        if (results := in_order[0].results) is not None:
            yield from with_results(in_order.popleft().rows, results)
            continue
        for connection in wait(busy):
            worker, task = busy.pop(connection)
            task.results = worker.receive()
            idle.append(worker)

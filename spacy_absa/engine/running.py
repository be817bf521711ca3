"""Running graphs. A pass has one thread, so the number of threads cannot change its result."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, Generic, TypeVar

import numpy
import torch

from .graph import Graph

_T = TypeVar("_T")


class Session:
    """Takes a graph's inputs in order, and gives its outputs. Threads may share it."""

    def __init__(self, graph: Graph | bytes) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # It would keep a plan for every shape that it has seen.
        options.enable_mem_pattern = False
        if isinstance(graph, Graph):
            # Our graphs are written as they should run.
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            large = [*map(onnxruntime.OrtValue.ortvalue_from_numpy, graph.large.values())]
            options.add_external_initializers([*graph.large], large)
        self._session = onnxruntime.InferenceSession(
            graph.to_bytes() if isinstance(graph, Graph) else graph,
            options,
            ["CPUExecutionProvider"],
            enable_fallback=False,
        )
        self._names = [each.name for each in self._session.get_inputs()]

    def __call__(self, *inputs: numpy.ndarray) -> list[numpy.ndarray]:
        return self._session.run(None, dict(zip(self._names, inputs, strict=True)))


def begin(queue: str, work: Callable[..., _T], *arguments: Any) -> Callable[[], _T]:
    """Starts the work, and returns what waits for its result.

    Each `queue` has as many threads as torch has, so that short work need not wait behind long.
    """
    threads = torch.get_num_threads()
    # A pool takes no more work once the main thread has ended.
    if threads == 1 or not threading.main_thread().is_alive():
        return cache(partial(work, *arguments))
    return _Begun(_pool(queue, threads, os.getpid()), partial(work, *arguments))


@cache
def _pool(queue: str, threads: int, process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, f"spacy-absa-{queue}")


class _Begun(Generic[_T]):
    def __init__(self, pool: ThreadPoolExecutor, work: Callable[[], _T]) -> None:
        self._future = pool.submit(work)

    def __call__(self) -> _T:
        return self._future.result()

    def __del__(self) -> None:
        # Or an interrupted program would finish its whole batch before it ends.
        self._future.cancel()

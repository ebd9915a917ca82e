"""Independent tasks on joblib, with one progress bar and a prompt response to Ctrl-C."""

import copy
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from types import TracebackType
from typing import Any, TypeVar

from joblib import Parallel, delayed
from numba.core import event
from tqdm import tqdm

T = TypeVar("T")
_this_thread = threading.local()


class Abandoned(Exception):
    """Ends a task whose caller was interrupted or has failed."""


@dataclass
class _Signal:
    stop: bool = False


def stop_if_abandoned() -> None:
    """Long tasks call this often, because nothing else can end a thread."""
    if getattr(_this_thread, "signal", _Signal()).stop:
        raise Abandoned


def _run(signal: _Signal, index: int, function: Callable[..., T], task: Any) -> tuple[int, T]:
    enclosing = getattr(_this_thread, "signal", None)
    _this_thread.signal = enclosing or signal
    try:
        return index, function(*task)
    finally:
        if enclosing is None:
            del _this_thread.signal


class _CompileNotice(event.Listener):
    """Says once that Numba is compiling. Code found in its cache raises no event."""

    said = False

    def on_start(self, event: Any) -> None:
        if not _CompileNotice.said and event.data["dispatcher"].__module__.startswith("fibe."):
            _CompileNotice.said = True
            message = "Compiling the solver for this machine. Later runs reuse it."
            tqdm.write(message, file=sys.stderr)

    def on_end(self, event: Any) -> None:
        pass


class Workers:
    """A context in which batches of tasks run in parallel under one progress bar.

    Parameters
    ----------
    n_jobs : int or None
        As for joblib. A backend set by `joblib.parallel_config` is respected.
    threads : bool
        Prefer threads, which suit compiled work, to processes.
    verbose : bool
        Show the bar and whatever `say` is given.
    total : int
        The number of counted tasks expected in all.
    """

    def __init__(
        self,
        n_jobs: int | None,
        *,
        threads: bool,
        verbose: bool = False,
        total: int = 0,
        unit: str = "search",
    ) -> None:
        self.n_jobs, self.threads, self.verbose = n_jobs, threads, verbose
        self._bar_options = {"total": total, "unit": unit, "leave": False}
        self._bar: tqdm | None = None
        self._contexts = ExitStack()

    def __enter__(self) -> "Workers":
        if self.verbose:
            self._bar = self._contexts.enter_context(tqdm(**self._bar_options))
            self._contexts.enter_context(event.install_listener("numba:compile", _CompileNotice()))
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._contexts.close()

    def with_pool(self, n_jobs: int | None, *, threads: bool) -> "Workers":
        """Other workers under the same bar."""
        other = copy.copy(self)
        other.n_jobs, other.threads = n_jobs, threads
        return other

    def say(self, line: str) -> None:
        """Print a line without breaking the bar."""
        if self.verbose:
            tqdm.write(line)

    def advance(self, n_tasks: int = 1) -> None:
        """Move the bar."""
        if self._bar is not None:
            self._bar.total = max(self._bar.total, self._bar.n + n_tasks)
            self._bar.update(n_tasks)

    def map(
        self, function: Callable[..., T], tasks: Sequence[tuple], *, counted: bool = True
    ) -> list[T]:
        """``function(*task)`` for each task, in order."""
        results = dict(self.as_completed(function, tasks, counted=counted))
        return [results[index] for index in range(len(tasks))]

    def as_completed(
        self, function: Callable[..., T], tasks: Sequence[tuple], *, counted: bool = True
    ) -> Iterator[tuple[int, T]]:
        """Each task's position and result, as soon as it is done."""
        signal = _Signal()
        prefer = "threads" if self.threads else "processes"
        pool = Parallel(self.n_jobs, prefer=prefer, return_as="generator_unordered")
        # Dask would move a large bare argument to one worker and lose it with that worker.
        # Inside a tuple it travels with its task.
        calls = (delayed(_run)(signal, i, function, task) for i, task in enumerate(tasks))
        results = None
        try:
            results = pool(calls)
            for done in results:
                self.advance(int(counted))
                yield done
        finally:
            signal.stop = True
            # joblib warns of unused results if its generator is dropped, but not if it fails.
            if results is not None:
                with suppress(Abandoned):
                    results.throw(Abandoned())

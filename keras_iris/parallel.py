"""Work on many pictures at once."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

WORTH_PROCESSES = 100
"""Fewer pictures than this are done before worker processes have started."""


def on_all_cores(
    work: Callable[[Item], Result], items: Sequence[Item], fewest: float = WORTH_PROCESSES
) -> Iterable[Result]:
    """`work(item)` for each item, in order: here if there are under `fewest`, and otherwise in a process for each core.

    A backend that the caller has set with `joblib.parallel_config` takes all the work instead.
    """
    if len(items) < fewest and "joblib" not in sys.modules:
        return map(work, items)
    from joblib import Parallel, delayed
    from joblib.parallel import LokyBackend, get_active_backend

    backend, jobs = get_active_backend()
    is_local = isinstance(backend, LokyBackend)
    if not items or (len(items) < fewest and is_local and not jobs):
        return map(work, items)
    options = {"initializer": _follow, "initargs": (os.getpid(), Path.cwd())} if is_local else {}
    return Parallel(jobs or -1, return_as="generator", **options)(delayed(work)(item) for item in items)


def on_this_machine(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterable[Result]:
    """As `on_all_cores`, but never on the caller's cluster."""
    if len(items) < WORTH_PROCESSES:  # Spares a small job the import.
        return map(work, items)
    from joblib import parallel_config

    with parallel_config("loky"):
        return on_all_cores(work, items)


def _follow(parent: int, folder: Path) -> None:
    """Workers outlive a job. With the folder among their settings, joblib replaces them when it changes."""
    os.chdir(folder)
    exit_with(parent)


def exit_with(parent: int) -> None:
    """Make this worker end when its parent does, even if that is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def read_ahead(read: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[tuple[Item, Future[Result]]]:
    """Each item with `read(item)`, while another thread reads the next. Decoders let go of the interpreter's lock."""
    with ThreadPoolExecutor(1) as reader:
        waiting = []
        for item in items:
            waiting.append((item, reader.submit(read, item)))
            if len(waiting) > 1:
                yield waiting.pop(0)
        yield from waiting

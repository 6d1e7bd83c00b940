"""Processes that make batches ahead. They import this module, so it leaves Keras out."""

import os
import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

import numpy as np
from joblib.externals.loky import ProcessPoolExecutor

from keras_iris.parallel import exit_with
from keras_iris.training.targets import Example

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
AHEAD = 3
"""Batches on order for each process."""


class Feeders:
    """They leave each batch in a file, as a pipe would cost nearly as much as making it.

    The files are not mapped: loky would take the mapped pages for a leak, and restart its workers over and over.
    """

    def __init__(self, batch: Callable[[int], Example], processes: int, scratch: Path | None) -> None:
        self._batch, self._folder = batch, tempfile.TemporaryDirectory(prefix=".feed-", dir=scratch)
        self._slots = [Path(self._folder.name) / str(slot) for slot in range(AHEAD * processes)]
        for slot in self._slots:
            slot.touch()
        self._pool = ProcessPoolExecutor(processes, initializer=exit_with, initargs=(os.getpid(),), env=ONE_THREAD)
        self._orders: dict[Path, tuple[int, Future[None]]] = {}

    def first_of(self, steps: range) -> Example:
        """Also orders those that follow it."""
        for step in steps[: len(self._slots)]:
            slot = self._slots[step % len(self._slots)]
            if slot in self._orders:
                earlier, order = self._orders[slot]
                if earlier == step:
                    continue
                order.result()
            self._orders[slot] = step, self._pool.submit(_fill, slot, self._batch, step)
        slot = self._slots[steps[0] % len(self._slots)]
        self._orders[slot][1].result()
        with slot.open("rb") as file:
            return np.load(file), np.load(file)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)
        self._folder.cleanup()


def _fill(slot: Path, batch: Callable[[int], Example], step: int) -> None:
    with slot.open("r+b") as file:  # Written over, so that its pages stay in the cache.
        for part in batch(step):
            np.save(file, part)

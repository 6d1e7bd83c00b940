"""Processes that make batches ahead. They import this module, so it leaves Keras out."""

import os
import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from pathlib import Path

import numpy as np
from joblib.externals.loky import ProcessPoolExecutor
from numpy.typing import NDArray

from keras_iris.parallel import exit_with
from keras_iris.training.targets import Example

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
AHEAD = 3
"""Batches on order for each process."""


class Feeders:
    """They leave each batch in a slot of a mapped file, as a pipe would cost nearly as much as making it."""

    def __init__(self, batch: Callable[[int], Example], processes: int, scratch: Path | None) -> None:
        self._batch, self._folder = batch, tempfile.TemporaryDirectory(prefix=".feed-", dir=scratch)
        self._path = Path(self._folder.name) / "slots.npy"
        layout = [(name, part.dtype, part.shape) for name, part in zip(("windows", "targets"), batch(0), strict=True)]
        self._slots = np.lib.format.open_memmap(self._path, "w+", layout, (AHEAD * processes,))
        self._pool = ProcessPoolExecutor(processes, initializer=exit_with, initargs=(os.getpid(),), env=ONE_THREAD)
        self._orders: dict[int, tuple[int, Future[None]]] = {}

    def first_of(self, steps: range) -> Example:
        """Also orders those that follow it."""
        for step in steps[: len(self._slots)]:
            slot = step % len(self._slots)
            if slot in self._orders:
                earlier, order = self._orders[slot]
                if earlier == step:
                    continue
                order.result()
            self._orders[slot] = step, self._pool.submit(_fill, self._path, slot, self._batch, step)
        slot = steps[0] % len(self._slots)
        self._orders[slot][1].result()
        return np.array(self._slots["windows"][slot]), np.array(self._slots["targets"][slot])

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)
        del self._slots
        self._folder.cleanup()


def _fill(path: Path, slot: int, batch: Callable[[int], Example], step: int) -> None:
    slots = _mapped(path)
    slots["windows"][slot], slots["targets"][slot] = batch(step)


@cache
def _mapped(path: Path) -> NDArray:
    return np.load(path, "r+")

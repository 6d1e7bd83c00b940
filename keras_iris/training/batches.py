"""A stream as Keras reads it, made ahead by worker processes where the device would otherwise wait."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future

import keras
from joblib.externals.loky import ProcessPoolExecutor

from keras_iris.parallel import exit_with
from keras_iris.training.targets import Example

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
AHEAD = 3
"""Batches on order for each worker."""


class Batches(keras.utils.PyDataset):
    """`batch(step)` for each of `steps`. With more than one process, use it in a `with` block.

    Keras's own workers are threads, which share one core, or forks, which are unsafe once TensorFlow has started.
    """

    def __init__(self, batch: Callable[[int], Example], steps: range, processes: int = 1) -> None:
        super().__init__()
        self.batch, self.steps, self.processes = batch, steps, processes
        self.seconds_waited = 0.0
        """Spent making batches, or waiting for the workers to."""
        self._pool = (
            ProcessPoolExecutor(processes, initializer=exit_with, initargs=(os.getpid(),), env=ONE_THREAD)
            if processes > 1
            else None
        )
        self._ordered: dict[int, Future[Example]] = {}

    def __enter__(self) -> "Batches":
        return self

    def __exit__(self, *_error: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Example:
        began = time.perf_counter()
        if self._pool:
            for step in self.steps[index : index + AHEAD * self.processes]:
                if step not in self._ordered:
                    self._ordered[step] = self._pool.submit(self.batch, step)
        batch = self._ordered.pop(self.steps[index]).result() if self._pool else self.batch(self.steps[index])
        self.seconds_waited += time.perf_counter() - began
        return batch

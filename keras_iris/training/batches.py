"""A stream as Keras reads it, made ahead by worker processes where the device would otherwise wait."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

import keras

from keras_iris.training.feeders import AHEAD, Feeders
from keras_iris.training.targets import Example


class Batches(keras.utils.PyDataset):
    """`batch(step)` for each of `steps`. With more than one process, use it in a `with` block.

    Keras's own workers are threads, which share one core, or forks, which are unsafe once TensorFlow has started.
    """

    def __init__(
        self, batch: Callable[[int], Example], steps: range, processes: int = 1, scratch: Path | None = None
    ) -> None:
        # With threads of its own, Keras leaves out tf.data's tuner, which can take a minute to stop after each epoch.
        super().__init__(workers=2, max_queue_size=AHEAD)
        self._one_at_a_time = threading.Lock()
        self.batch, self.steps = batch, steps
        self.seconds_waited = 0.0
        """Spent making batches, or waiting for the workers to."""
        self._feeders = Feeders(batch, processes, scratch) if processes > 1 else None

    def __enter__(self) -> Batches:
        return self

    def __exit__(self, *_error: object) -> None:
        if self._feeders:
            self._feeders.close()

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Example:
        with self._one_at_a_time:
            began = time.perf_counter()
            batch = self._feeders.first_of(self.steps[index:]) if self._feeders else self.batch(self.steps[index])
            self.seconds_waited += time.perf_counter() - began
        return batch

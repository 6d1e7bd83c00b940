"""How fast training batches are made, by one process and by one for each core. Needs idle cores.

python benchmarks/feed.py
"""

import tempfile
import time
from pathlib import Path

from joblib import cpu_count

from keras_iris.progress import SILENT
from keras_iris.runtime.model_file import DEFAULT_MODEL, model_path
from keras_iris.runtime.network import KerasNetwork
from keras_iris.training.mixture import Mixture, rendered_part
from keras_iris.training.stream import Stream, stream_of

WARM_UP, TIMED, TURNS = 30, 200, 3


def seconds_a_batch(stream: Stream, processes: int) -> float:
    from keras_iris.training.batches import Batches  # Here, so that the workers do not import Keras.

    with Batches(stream.batch, range(2 * TIMED), processes) as batches:
        for index in range(WARM_UP + TIMED):
            if index == WARM_UP:
                began = time.perf_counter()
            batches[index]
        return (time.perf_counter() - began) / TIMED


def main() -> None:
    network = KerasNetwork.load(model_path(DEFAULT_MODEL, ".keras"))
    with tempfile.TemporaryDirectory() as cache:
        stream = stream_of(Mixture((rendered_part(500, 1, 0, 128),)), network, 24, 0, Path(cache), SILENT)
        turns = [(seconds_a_batch(stream, 1), seconds_a_batch(stream, cpu_count())) for _ in range(TURNS)]
    one, many = (1000 * sum(times) / TURNS for times in zip(*turns, strict=True))
    print(f"A batch of 24: {one:.1f} ms in one process, {many:.1f} ms in {cpu_count()}, {one / many:.2f} times as fast")


if __name__ == "__main__":
    main()

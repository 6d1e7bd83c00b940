"""The windows that int8 is calibrated on: those that the runtime itself gives the network."""

import contextlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from keras_iris.conversion.convert import Windows
from keras_iris.data.sample import Sample
from keras_iris.runtime import Segmenter
from keras_iris.runtime.network import Network

LOOKS_AN_IMAGE = 2
"""The whole frame and the first close look. A search for small eyes would swamp them with tiles."""


class _Recorder:
    def __init__(self, network: Network) -> None:
        self.network, self.spec = network, network.spec
        self.windows: list[NDArray[np.float32]] = []

    def __call__(self, window: NDArray[np.float32]) -> NDArray[np.float32]:
        self.windows.append(window)
        if len(self.windows) == LOOKS_AN_IMAGE:
            raise _SeenEnough
        return self.network(window)


class _SeenEnough(Exception):
    pass


def calibration_windows(network: Network, samples: Sequence[Sample]) -> Windows:
    """Labels are not needed: the float network aims the second pass, as it does in use."""
    windows = []
    for sample in samples:
        recorder = _Recorder(network)
        with contextlib.suppress(_SeenEnough):
            Segmenter(recorder).segment(sample.load()[0])
        windows += recorder.windows
    return np.stack(windows)[..., None]

"""The windows that int8 is calibrated on: those that the runtime itself gives the network."""

from collections.abc import Sequence

import numpy as np

from keras_iris.conversion.convert import Windows
from keras_iris.data.sample import Sample
from keras_iris.runtime.feeding import network_input
from keras_iris.runtime.look import look_through
from keras_iris.runtime.network import Network
from keras_iris.runtime.search import candidates
from keras_iris.runtime.window import Window


def calibration_windows(network: Network, samples: Sequence[Sample]) -> Windows:
    """Each picture's wide window and its first close one. A search for small eyes would swamp them with tiles.

    Labels are not needed: the float network aims the close window, as it does in use.
    """
    inputs = []
    for sample in samples:
        image = sample.load()[0]
        whole = Window.whole(image.shape)
        guesses = candidates(look_through(network, image, whole), network.spec.thresholds.faintest_logit)
        windows = [whole, *(Window.around(guess).snapped(image.shape) for guess in guesses[:1])]
        inputs += [np.atleast_3d(network_input(image, window, network.spec)) for window in windows]
    return np.stack(inputs)

"""Runs segment.py once for each boundary method. Arguments: the methods, joined by commas, then the script's.

The methods ask the network about the same windows, so its answers are kept: an emulated pass is slow.
"""

import sys

import numpy as np
from numpy.typing import NDArray

import segment
from keras_iris.runtime.network import TFLiteNetwork

answers: dict[bytes, NDArray[np.float32]] = {}
invoke = TFLiteNetwork.__call__


def invoke_once(network: TFLiteNetwork, window: NDArray[np.float32]) -> NDArray[np.float32]:
    if (key := window.tobytes()) not in answers:
        answers[key] = invoke(network, window)
    return answers[key].copy()


if __name__ == "__main__":
    TFLiteNetwork.__call__ = invoke_once
    script, methods, *arguments = sys.argv
    for method in methods.split(","):
        sys.argv = [script, "--boundary", method, *arguments]
        if not segment.main(segment.parse_arguments()):
            sys.exit(1)

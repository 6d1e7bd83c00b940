"""Keeps the start-up chatter of TensorFlow and LiteRT off the terminal."""

import contextlib
import importlib
import logging
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from keras_iris.errors import InputError

_redirecting = threading.RLock()


@contextlib.contextmanager
def native_logs_dropped() -> Iterator[None]:
    """Drop what C++ code writes to standard error. Its failures reach Python as exceptions all the same."""
    with _redirecting, Path(os.devnull).open("wb") as nowhere:
        terminal = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)


def load_keras() -> None:
    """Import Keras and its backend quietly. Each package that needs Keras calls this first."""
    if "keras" in sys.modules:
        return
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # TensorFlow leaves oneDNN off on some processors where it trains a third faster.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # Or it takes all of a GPU's memory at once.
    try:
        with native_logs_dropped():
            importlib.import_module("keras")
    except ModuleNotFoundError as error:
        raise InputError(f'This needs {error.name}: run pip install ".[train]" in the keras-iris folder.') from error
    for name in ("tensorflow", "absl"):
        logging.getLogger(name).setLevel(logging.ERROR)

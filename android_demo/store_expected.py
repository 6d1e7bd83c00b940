"""Stores the desktop's results for the self-test. Run it after changing the shipped model or the runtime."""

import json

from iris_demo.self_test import EXPECTED, MODEL, desktop_results
from keras_iris.data.images import read_image
from keras_iris.runtime.network import TFLiteNetwork

if __name__ == "__main__":
    EXPECTED.write_text(json.dumps(desktop_results(TFLiteNetwork(MODEL), MODEL, read_image), indent=1) + "\n")

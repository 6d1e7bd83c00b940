"""Image in, Eye out. NumPy alone, plus the interpreter that runs the network."""

import numpy as np

from keras_iris.runtime.eye import Eye
from keras_iris.runtime.segmenter import Segmenter
from keras_iris.runtime.tracker import Sighting, Tracker

__all__ = ["Eye", "Segmenter", "Sighting", "Tracker"]

# Until glibc has seen one large block freed, it hands each picture's arrays back to the system and faults them in
# again, which takes up to a tenth of the time. This block is never touched, so it costs nothing.
np.empty(30 << 20, np.uint8)

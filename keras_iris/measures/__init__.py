"""What comes after segmentation: the normalised iris, its quality, and blinks. NumPy alone, so a phone has them too."""

from keras_iris.measures.blinks import find_blinks
from keras_iris.measures.millimetres import IRIS_MM, pupil_millimetres
from keras_iris.measures.polar import PolarIris, unwrap
from keras_iris.measures.quality import Quality, assess

__all__ = ["IRIS_MM", "PolarIris", "Quality", "assess", "find_blinks", "pupil_millimetres", "unwrap"]

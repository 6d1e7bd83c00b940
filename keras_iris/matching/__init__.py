"""Iris codes, and how alike they are. NumPy alone, so a phone has them too.

Codes are biometric data. Nothing here tells a live eye from a printed or replayed one.
"""

from keras_iris.matching.codes import Code, load_codes, save_codes
from keras_iris.matching.comparing import THRESHOLD, Comparison, compare, distances
from keras_iris.matching.encoding import encode, only_eye

__all__ = ["THRESHOLD", "Code", "Comparison", "compare", "distances", "encode", "load_codes", "only_eye", "save_codes"]

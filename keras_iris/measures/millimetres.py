"""The pupil's size in millimetres, with the iris as the ruler."""

from keras_iris.boundary import Ellipse

IRIS_MM = 11.7
"""The mean width of an adult's visible iris."""


def pupil_millimetres(pupil: Ellipse, limbus: Ellipse, iris_mm: float = IRIS_MM) -> float:
    """The pupil's diameter, as it is seen through the cornea. It uses the long axes, which a turned eye keeps.

    Args:
        pupil, limbus: of one eye.
        iris_mm: the width of that eye's iris, if it has been measured.
    """
    return iris_mm * pupil.a / limbus.a

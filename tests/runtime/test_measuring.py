import cv2
import numpy as np
import pytest

from keras_iris.boundary import Ellipse
from keras_iris.runtime.look import Look
from keras_iris.runtime.measuring import Outlines, finish_eye
from keras_iris.runtime.spec import ModelSpec


@pytest.mark.parametrize("bias", [-3, 3])
def test_a_blurred_pupil_is_measured_by_the_picture_and_not_by_the_networks_bias(bias):
    radius = np.hypot(*(np.mgrid[:200, :200] - 100.0))
    image = cv2.GaussianBlur(20 + 80 * (radius - 24.5).clip(0, 1), (0, 0), 3)
    limbus, pupil = 60 - radius, 25 + bias - radius
    look = Look({"mask": np.minimum(limbus, 9), "pupil": pupil, "limbus": limbus}, {}, 0, 0, 1, image.shape)
    guess = Outlines(Ellipse(100, 100, 25 + bias, 25 + bias, 0), Ellipse(100, 100, 60, 60, 0), 1, look)
    eye = finish_eye(guess, image, ModelSpec("any", 200), None, steady=False)
    # Blur draws a disc's half-tone inwards by its variance over twice the radius.
    assert eye.pupil.radius == pytest.approx(25 - 3**2 / (2 * 25), abs=0.3)

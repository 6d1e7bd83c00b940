import numpy as np
import pytest

from keras_iris.boundary import Ellipse
from keras_iris.evaluation.metrics import iou
from keras_iris.runtime.opening import look_at_opening
from keras_iris.runtime.spec import ModelSpec

SHAPE = (400, 600)
IRIS = Ellipse(360, 200, 40, 40, 0)


class BrightIsOpen:
    spec = ModelSpec("any", 64, ("limbus", "opening"), normalisation="0-255")

    def __call__(self, window):
        return np.dstack([window - 127.5] * 2) / 16


def opening_in(bright):
    look = look_at_opening(BrightIsOpen(), bright * np.uint8(255), IRIS, 0)
    return look.region("opening", look.box), look


def test_a_patch_apart_from_the_iris_is_not_its_opening():
    eye, cheek = Ellipse(330, 200, 100, 35, 0).fill(SHAPE), Ellipse(330, 295, 50, 20, 0).fill(SHAPE)
    assert iou(opening_in(eye | cheek)[0], eye) > 0.96


def test_the_far_corner_is_kept_when_the_gaze_is_aside():
    eye = Ellipse(300, 200, 100, 35, 0).fill(SHAPE)
    assert opening_in(eye)[0][200, 202:399].all()


def test_a_short_eye_is_measured_in_a_closer_window():
    assert opening_in(Ellipse(350, 200, 70, 30, 0).fill(SHAPE))[1].step * 64 == pytest.approx(1.25 * 140, rel=0.1)


def test_no_opening_is_an_empty_one():
    assert not opening_in(np.zeros(SHAPE, bool))[0].any()

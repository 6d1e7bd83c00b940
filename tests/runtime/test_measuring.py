import cv2
import numpy as np
import pytest

from keras_iris.boundary import Ellipse
from keras_iris.evaluation.metrics import iou
from keras_iris.runtime.look import Look
from keras_iris.runtime.measuring import Outlines, find_outlines, finish_eye
from keras_iris.runtime.spec import ModelSpec


@pytest.mark.parametrize("turn", range(4))
def test_the_scan_finds_a_slanted_iris_between_narrow_lids_however_the_camera_is_mounted(turn):
    y, x = np.mgrid[:64, :64]
    limbus, pupil = Ellipse(30, 33, 24, 22, 30), Ellipse(31, 32, 9, 7, 20)
    ring = np.minimum(20 * (1 - limbus.distance(x, y)), 7 * (pupil.distance(x, y) - 1))
    exposed = np.rot90(np.minimum(ring, 12 - abs(y - 32)), turn)
    look = Look({"exposed_iris": exposed}, {"open": 1, "quality": 1}, 0, 0, 1, (64, 64), turn)
    found = find_outlines(look, ModelSpec("any", 64, ("exposed_iris",)), "scan-and-cluster")
    for outline, truth in ((found.site, limbus), (found.pupil, pupil)):
        assert iou(outline.fill((64, 64)), np.rot90(truth.fill((64, 64)), turn)) > 0.92


@pytest.mark.parametrize("turn", [1, 2, 3])
def test_a_dented_map_gives_the_same_limbus_however_the_camera_is_mounted(turn):
    y, x = np.mgrid[:64, :64]
    dented = np.minimum(20 * (1 - Ellipse(30, 33, 24, 18, 30).distance(x, y)), np.hypot(x - 32, y - 14) - 12)
    spec, limbi = ModelSpec("any", 64, ("limbus",)), []
    for quarters in (0, turn):
        look = Look({"limbus": np.rot90(dented, quarters)}, {"open": 1, "quality": 1}, 0, 0, 1, (64, 64), quarters)
        limbi.append(np.rot90(find_outlines(look, spec, "maps").site.fill((64, 64)), -quarters))
    assert iou(*limbi) > 0.995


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

import math
from dataclasses import replace

import numpy as np
import pytest

from keras_iris import Ellipse, Eye, InputError
from keras_iris.measures import assess, find_blinks, pupil_millimetres, unwrap
from keras_iris.runtime.look import Look

Y, X = np.mgrid[:300, :400]


def drawn_eye(cx=200, pupil_shift=0, lid=-1):
    """Pupil 20, iris 90 and sclera 200, with skin of 140 above the row `lid`."""
    from_limbus, from_pupil = np.hypot(X - cx, Y - 150), np.hypot(X - cx - pupil_shift, Y - 150)
    image = np.select([lid + 0.5 > Y, from_pupil < 40, from_limbus < 100], [140, 20, 90], 200).astype(np.uint8)
    look = Look({"mask": (image == 90) - np.float32(0.5)}, {}, 0, 0, 1, image.shape)
    limbus = Ellipse(cx, 150, 100, 100, 0)
    return image, Eye(Ellipse(cx + pupil_shift, 150, 40, 40, 0), limbus, limbus, 1.0, None, None, look)


def test_rows_run_outwards_and_columns_from_x_towards_y():
    _, eye = drawn_eye()
    radii = unwrap(np.hypot(X - 200, Y - 150), eye, rows=6, columns=8).strip
    np.testing.assert_allclose(radii, np.tile([[45], [55], [65], [75], [85], [95]], 8), atol=0.05)
    heights = unwrap(np.dstack([Y, Y, Y]), eye, rows=1, columns=4).strip
    np.testing.assert_allclose(heights, [[150, 220, 150, 80]], atol=0.01)


def test_the_strips_mask_leaves_out_the_lid_and_what_is_beyond_the_frame():
    mask = unwrap(*drawn_eye(cx=30, lid=100), rows=4, columns=4).mask
    assert mask.T.tolist() == [[True] * 4, [True] * 4, [False] * 4, [True, False, False, False]]


def test_a_rendered_iris_gives_the_same_strip_at_two_pupil_sizes():
    pytest.importorskip("cv2")
    from keras_iris.renderer.anatomy import Anatomy, Gaze, Lid, Tones
    from keras_iris.renderer.canvas import Canvas, Dice
    from keras_iris.renderer.iris import eyeball

    def texture(seed, pupil_radius):
        canvas = Canvas.blank(300, 400, np.eye(2) * 100, np.array([200.0, 150.0]), Dice(seed))
        lid, gaze = Lid(2.5, 0, 0, 0, 0, 1), Gaze(0, 0, 0, 1, 1, pupil_radius, (0, 0))
        image = eyeball(canvas, Anatomy(Tones(True, 0.7, 0.8, 0.5, 0.1, 0.1), gaze, lid, lid, False), caruncle=0)[0]
        _, eye = drawn_eye()
        pupil = Ellipse(200, 150, 100 * pupil_radius, 100 * pupil_radius, 0)
        strip = unwrap(image, replace(eye, pupil=pupil)).strip[12:44]
        return (strip - np.roll(strip, 6, axis=1)).ravel()  # without the smooth lighting, which all irises share

    assert np.corrcoef(texture(1, 0.25), texture(1, 0.5))[0, 1] > 0.9
    assert abs(np.corrcoef(texture(1, 0.25), texture(2, 0.25))[0, 1]) < 0.3


def test_geometry_and_contrast_of_a_drawn_eye():
    quality = assess(*drawn_eye(pupil_shift=10))
    weber = (90 - 20) / (20 + 20)
    assert quality.usable_iris_area == pytest.approx(100, abs=0.5)
    assert (quality.iris_radius, quality.pupil_dilation, quality.concentricity) == pytest.approx((100, 40, 90))
    assert quality.margin == 100
    assert quality.iris_sclera_contrast == pytest.approx(100 * (200 - 90) / (200 + 90 - 2 * 20))
    assert quality.iris_pupil_contrast == pytest.approx(100 * weber / (0.75 + weber))


def test_a_lid_costs_its_segment_and_leaves_the_contrast():
    quality = assess(*drawn_eye(lid=100))
    segment = 100**2 * math.acos(0.495) - 49.5 * math.sqrt(100**2 - 49.5**2)
    assert quality.usable_iris_area == pytest.approx(100 * (1 - segment / (math.pi * 8400)), abs=0.5)
    assert quality.iris_sclera_contrast == pytest.approx(44)


@pytest.mark.parametrize(("cx", "margin"), [(129.5, 50), (80, 0)])
def test_margin(cx, margin):
    assert assess(*drawn_eye(cx=cx)).margin == pytest.approx(margin)


@pytest.mark.parametrize(("turn", "margin"), [(0, 50), (1, 82.5), (2, 50), (3, 82.5)])
def test_a_sideways_eye_needs_less_room_towards_its_lids(turn, margin):
    """It has 0.3 radii of room to the left of the picture, and 0.495 below."""
    image, eye = drawn_eye(cx=129.5)
    eye = replace(eye, _close=replace(eye._close, turn=turn))
    assert assess(image, eye).margin == pytest.approx(margin)


def test_sharpness_of_a_ramp_and_of_stripes():
    _, eye = drawn_eye()
    assert assess((X // 2).astype(np.uint8), eye).sharpness < 0.01
    # The kernel's columns sum to 10, 29, 26, -28 and -74; a wave of period 8 meets them at these phases.
    gain = abs(-74 + 2 * sum(s * math.cos(k * math.pi / 4) for k, s in ((1, -28), (2, 26), (3, 29), (4, 10))))
    stripes = np.rint(128 + 10 * np.cos((X - 100) * math.pi / 4)).astype(np.uint8)
    power = (10 * gain) ** 2
    assert assess(stripes, eye).sharpness == pytest.approx(100 * power**2 / (power**2 + 1.8e6**2), abs=1)


def test_an_eye_without_a_pupil_or_from_another_picture_is_refused():
    image, eye = drawn_eye()
    with pytest.raises(InputError, match="pupil"):
        unwrap(image, replace(eye, pupil=None))
    with pytest.raises(InputError, match="shape"):
        assess(image[:200], eye)


def test_a_blink_must_shut_and_flicker_within_it_does_not_split_it():
    shares = [0.8] * 9 + [0.4, 0, 0.3, 0, 0.4] + [0.8] * 9 + [0.4] + [0.8] * 3 + [0]
    assert find_blinks(shares) == [range(9, 14), range(27, 28)]
    assert find_blinks([0, 0]) == []
    assert find_blinks([0.8, 0.8, 0, 0.8, 0, 0.8, 0.8]) == [range(2, 5)]


def test_an_unknown_frame_is_no_blink():
    assert find_blinks([0.8, 0.8, math.nan, math.nan, 0.8, 0.8, 0, math.nan, 0, 0.8]) == [range(6, 9)]


def test_one_hot_pixel_leaves_the_quality_of_a_deep_picture():
    image, eye = drawn_eye()
    deep = image.astype(np.uint16) * 4
    clean = assess(deep, eye)
    deep[0, 0] = 65535
    assert assess(deep, eye) == clean


def test_millimetres_hold_when_the_eye_turns():
    assert pupil_millimetres(Ellipse(0, 0, 20, 12, 90), Ellipse(0, 0, 60, 33, 90), iris_mm=12) == pytest.approx(4)

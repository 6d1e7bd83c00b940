"""Seeded properties of the fits, the windows and each label reader, against analytic answers."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.ndimage import map_coordinates

from keras_iris import Ellipse, open_dataset
from keras_iris.boundary import ellipses_from_maps, fit_circle, fit_ellipse
from keras_iris.boundary.refinement import RAYS, rays_across, refined
from keras_iris.boundary.sampling import at_points
from keras_iris.runtime.window import Window

Y, X = np.mgrid[:96, :128]
ellipses = st.builds(
    lambda cx, cy, a, ratio, angle: Ellipse(cx, cy, a, a * ratio, angle),
    *(st.floats(*limits) for limits in ((50, 75), (42, 54), (12, 35), (0.55, 1), (0, 180))),
)
boxes = st.tuples(st.integers(0, 60), st.integers(0, 40), st.integers(2, 60), st.integers(2, 50))


@given(ellipses, st.integers(30, 90))
def test_a_fit_gives_back_the_outline_from_any_third_of_it(ellipse, count):
    assert fit_ellipse(ellipse.outline()[:count], stiffness=0).gap(ellipse) < 0.01
    circle = Ellipse(ellipse.cx, ellipse.cy, ellipse.a, ellipse.a, 0)
    assert fit_circle(circle.outline()[:count]).gap(circle) < 1e-6


@given(ellipses, st.booleans())
def test_a_filled_map_gives_back_its_ellipse_with_or_without_a_stray_piece(ellipse, stray):
    field = (1 - ellipse.distance(X, Y)) * 2 * ellipse.radius
    field[2:6, 2:6] = 5 if stray else -5
    assert ellipses_from_maps(field * 0 - 5, field)[1].gap(ellipse) < 0.3


@given(ellipses, st.floats(-0.8, 0.8), st.floats(0.97, 1.03), st.sampled_from([-1, 1]), st.integers(0, 20))
def test_refinement_finds_a_dark_or_bright_edge_past_a_glint_and_a_lid(pupil, shift, zoom, polarity, covered):
    image = 100 + polarity * 60 * np.tanh((pupil.distance(X, Y) - 1) * pupil.radius * 1.5)
    image[np.hypot(X - pupil.outline()[60, 0], Y - pupil.outline()[60, 1]) < 2] = 255
    guess = Ellipse(pupil.cx + shift, pupil.cy, pupil.a * zoom, pupil.b * zoom, pupil.angle)
    profiles = at_points(image, *rays_across(guess, 4.5))
    profiles[:, :covered] = 0
    assert refined(guess, 4.5, profiles, np.arange(RAYS) >= covered).gap(pupil) < 0.2
    assert refined(guess, 4.5, profiles, np.arange(RAYS) < 15) is guess


@given(st.floats(-20, 150), st.floats(-20, 120), st.floats(4, 64), st.integers(0, 9))
def test_a_window_samples_as_scipy_does_within_the_picture_and_beyond(cx, cy, side, seed):
    image, window = np.random.default_rng(seed).random(X.shape), Window(cx, cy, side)
    x, y, step = window.grid(32)
    rows, columns = np.mgrid[:32, :32] * step + np.array([y, x])[:, None, None]
    expected = map_coordinates(image, [rows, columns], order=1, mode="nearest")
    np.testing.assert_allclose(window.sample(image, 32), expected, atol=1e-4)
    np.testing.assert_allclose(at_points(image, columns, rows), expected, atol=1e-4)


def written(kind, corners):
    """The label file of one pupil, as each tool saves it."""
    flat, size = np.ravel(corners).tolist(), 'name="a.png" width="128" height="96"'
    points = ";".join(f"{x},{y}" for x, y in corners)
    coco = {"images": [{"id": 1, "file_name": "a.png"}], "categories": [{"id": 1, "name": "pupil"}]}
    return {
        "labelme": {"a.json": json.dumps({"shapes": [{"label": "pupil", "points": corners}]})},
        "cvat": {
            "c.xml": f'<annotations><image {size}><polygon label="pupil" points="{points}"/></image></annotations>'
        },
        "coco": {
            "c.json": json.dumps({**coco, "annotations": [{"image_id": 1, "category_id": 1, "segmentation": [flat]}]})
        },
        "yolo": {"a.txt": "0 " + " ".join(f"{x / 128:.9f} {y / 96:.9f}" for x, y in corners), "classes.txt": "pupil"},
        "masks": {},
    }[kind]


@pytest.mark.parametrize("kind", ["labelme", "cvat", "coco", "yolo", "masks"])
@given(boxes)
def test_each_reader_gives_back_the_pixels_of_a_rectangle(kind, box):
    left, top, width, height = box
    inside = (left <= X) & (left + width > X) & (top <= Y) & (top + height > Y)
    corners = [[left, top], [left + width, top], [left + width, top + height], [left, top + height]]
    with tempfile.TemporaryDirectory() as name:
        Image.new("L", (128, 96)).save(Path(name, "a.png"))
        for file, text in written(kind, corners).items():
            Path(name, file).write_text(text)
        if kind == "masks":
            Image.fromarray(inside).save(Path(name, "a_pupil.png"))
        np.testing.assert_array_equal(open_dataset(name).samples[0].load()[1].pupil, inside * 255)


@given(st.floats(0, 127), st.floats(0, 95), st.sampled_from([",", ";", "\t"]))
def test_a_point_is_read_back(x, y, separator):
    rows = (("image", "pupil_x", "pupil_y", "tolerance"), ("a", f"{x:.4f}", f"{y:.4f}", "3"))
    with tempfile.TemporaryDirectory() as name:
        Image.new("L", (128, 96)).save(Path(name, "a.png"))
        Path(name, "points.csv").write_text("\n".join(map(separator.join, rows)))
        point = open_dataset(name).samples[0].point
    assert (point.x, point.y) == pytest.approx((x, y), abs=1e-4)

import math
from dataclasses import astuple

import numpy as np
import pytest

from keras_iris import InputError
from keras_iris.boundary import ellipses_from_maps, scan_and_cluster
from keras_iris.boundary.scan import two_means

Y, X = np.mgrid[:240, :320]
LIMBUS, PUPIL = (160.3, 120.6, 80.2), (163.4, 118.2, 28.7)


def disc(cx, cy, radius):
    return np.hypot(X - cx, Y - cy) <= radius


def circle(ellipse):
    return ellipse.cx, ellipse.cy, ellipse.radius


RING = disc(*LIMBUS) & ~disc(*PUPIL)
HIDDEN = {
    "nothing": Y < 0,
    "both lids": (Y < 70) | (Y > 185),
    "a lid over the top of the pupil": Y < 105,
    "lids that split the ring": (Y < 98) | (Y > 140),
    "a reflection on the limbus": disc(85, 105, 22),
    "a glint on the pupil's edge": disc(186, 135, 9),
    "lashes": (X % 17 < 2) & (Y < 85),
}


@pytest.mark.parametrize("hidden", HIDDEN)
def test_circles_are_found_to_within_a_pixel(hidden):
    found = scan_and_cluster(RING & ~HIDDEN[hidden])
    assert circle(found.limbus) == pytest.approx(LIMBUS, abs=1)
    assert circle(found.pupil) == pytest.approx(PUPIL, abs=1)
    assert (found.limbus.a, found.pupil.a) == (found.limbus.b, found.pupil.b)


def test_a_clean_ring_is_found_between_pixels():
    found = scan_and_cluster(RING.astype(np.uint8) * 255)
    assert circle(found.limbus) == pytest.approx(LIMBUS, abs=0.2)
    assert circle(found.pupil) == pytest.approx(PUPIL, abs=0.2)


def test_clustering_leaves_out_the_reflections_edge():
    points = scan_and_cluster(RING & ~HIDDEN["a reflection on the limbus"]).limbus_points
    assert np.abs(np.hypot(*(points - LIMBUS[:2]).T) - LIMBUS[2]).max() < 4


@pytest.mark.parametrize("cut", [110, 150])
def test_a_mask_cut_by_the_frame_gives_the_whole_circle(cut):
    found = scan_and_cluster(RING[:, cut:])
    assert circle(found.limbus) == pytest.approx((LIMBUS[0] - cut, *LIMBUS[1:]), abs=1.5)


def test_the_ellipse_fit_follows_a_foreshortened_iris():
    mask = (np.hypot((X - 160) / 60, (Y - 120) / 85) < 1) & (np.hypot((X - 160) / 21, (Y - 120) / 30) > 1)
    found = scan_and_cluster(mask, fit="ellipse")
    assert (found.limbus.a, found.limbus.b, found.limbus.angle) == pytest.approx((85, 60, 90), abs=3)
    assert (found.pupil.a, found.pupil.b) == pytest.approx((30, 21), abs=1)


def test_a_mask_without_a_hole_has_no_pupil():
    found = scan_and_cluster(disc(*LIMBUS))
    assert found.pupil is None
    assert circle(found.limbus) == pytest.approx(LIMBUS, abs=0.2)


@pytest.mark.parametrize("mask", [np.zeros((9, 9)), np.zeros((0, 0)), np.ones((1, 1)), np.ones((30, 30)), np.eye(40)])
def test_masks_without_a_limbus_give_none(mask):
    assert scan_and_cluster(mask) is None


@pytest.mark.parametrize("seed", range(60))
def test_any_mask_gives_none_or_finite_ellipses(seed):
    rng = np.random.default_rng(seed)
    block = rng.integers(1, 9)
    mask = np.kron(rng.random(rng.integers(1, 12, 2)) < rng.random(), np.ones((block, block), bool))
    results = [scan_and_cluster(mask, fit) for fit in ("circle", "ellipse")]
    pairs = [(found.pupil, found.limbus) for found in results if found]
    pairs.append(ellipses_from_maps(mask[::-1] - 0.5, mask - 0.5) or ())
    ellipses = [ellipse for pair in pairs for ellipse in pair if ellipse]
    assert all(math.isfinite(sum(astuple(e))) and e.a >= e.b > 0 for e in ellipses)


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="2-D"):
        scan_and_cluster(np.zeros((4, 4, 3)))
    with pytest.raises(InputError, match="'oval'"):
        scan_and_cluster(RING, fit="oval")


@pytest.mark.parametrize("seed", range(8))
def test_two_means_is_no_worse_than_scikit_learn(seed):
    cluster = pytest.importorskip("sklearn.cluster")
    values = np.random.default_rng(seed).gamma(2, 10, 50)
    higher = two_means(values)
    inertia = sum(part.var() * len(part) for part in (values[higher], values[~higher]))
    assert values[higher].min() > values[~higher].max()
    assert inertia <= cluster.KMeans(2, n_init=10, random_state=0).fit(values[:, None]).inertia_ + 1e-6


@pytest.mark.parametrize("cut", [0, 130])
def test_maps_give_ellipses_between_pixels_even_when_cut(cut):
    along, across = (X - 160.3) * 0.8 + (Y - 120.6) * 0.6, (Y - 120.6) * 0.8 - (X - 160.3) * 0.6
    limbus_map = 1 - np.hypot(along / 80, across / 62)
    pupil_map = np.maximum(PUPIL[2] - np.hypot(X - PUPIL[0], Y - PUPIL[1]), 5 - np.hypot(X - 300, Y - 10))
    pupil, limbus = ellipses_from_maps(pupil_map[:, cut:], limbus_map[:, cut:])
    assert astuple(limbus) == pytest.approx((160.3 - cut, 120.6, 80, 62, 36.87), abs=0.3)
    assert circle(pupil) == pytest.approx((PUPIL[0] - cut, *PUPIL[1:]), abs=0.05)


@pytest.mark.parametrize("slope", [-0.15, 0, 0.15])
def test_a_lid_that_opens_the_hole_is_not_taken_for_the_pupils_edge(slope):
    y, x = np.mgrid[:200, :200]
    reach = np.hypot(x - 100, y - 100)
    lid = 97 + slope * (x - 100) - 0.25 * np.abs(x - 100)
    pupil = scan_and_cluster((reach < 80) & (reach > 22) & (y > lid)).pupil
    assert (pupil.cx, pupil.cy, pupil.radius) == pytest.approx((100, 100, 22), abs=1.5)

"""Ellipses from a network's filled pupil and limbus maps."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary.ellipse import Ellipse, axes_from_spread
from keras_iris.boundary.fitting import fit_ellipse
from keras_iris.boundary.regions import Field, Region, find_regions, row_edges

FLATTEST = 0.35
"""No iris that can be seen is flatter than this (b / a): it would be turned 70 degrees away."""
MOST_EXCESS_SPREAD = 1.03
"""No shape spreads less than an ellipse of its area. One that spreads this much more has stray pieces or dents."""


def ellipses_from_maps(pupil_map: Field | None, limbus_map: Field) -> tuple[Ellipse | None, Ellipse] | None:
    """Both outlines from filled maps.

    Args:
        pupil_map, limbus_map: 2-D arrays of one shape that are positive inside, such as logits. The first may be None.

    Returns:
        (pupil, limbus), in the maps' own coordinates, or None if there is no limbus. The pupil may be None.
    """
    limbus = ellipse_from_map(limbus_map)
    if limbus is None:
        return None
    if pupil_map is None:
        return None, limbus
    pupil = _from_moments(pupil_map) or _from_edge(
        pupil_map, [region for region in find_regions(pupil_map > 0) if limbus.distance(*region.centre) < 1]
    )
    return sound_pupil(pupil, limbus), limbus


def ellipse_from_map(field: Field) -> Ellipse | None:
    return _from_moments(field) or _from_edge(field, find_regions(field > 0))


def sound_pupil(pupil: Ellipse | None, limbus: Ellipse) -> Ellipse | None:
    """`pupil` if it could be the pupil of this limbus."""
    if pupil is None or pupil.radius > 0.92 * limbus.radius or limbus.distance(pupil.cx, pupil.cy) > 0.8:
        return None
    return pupil


def moments(field: Any, xp: Any = np) -> Any:
    """Sums over the filled map, of 1, y, y² and "at an end" by rows, times the same of x by columns.

    `xp` is NumPy, or stands for it in a standalone file's graph.
    """
    filled = xp.clip(field, -1, 1)
    filled += 1
    return xp.matmul(xp.matmul(_powers(field.shape[0]) / 2, filled), _powers(field.shape[1]).T)


def ellipse_numbers(sums: Any, xp: Any = math) -> tuple[Any, ...]:
    """From `moments`: cx, cy, a, b and the angle, then how much more the map spreads than an ellipse of its area."""
    area = sums[0][0] + 1e-6
    x, y = sums[0][1] / area, sums[1][0] / area
    a, b, angle = axes_from_spread(sums[0][2] / area - x * x, sums[1][1] / area - x * y, sums[2][0] / area - y * y, xp)
    excess = (a * b + 1e-6) * math.pi / area
    return x, y, a / xp.sqrt(excess), b / xp.sqrt(excess), angle, excess


def _from_moments(field: Field) -> Ellipse | None:
    """The ellipse with the map's area, centre and spread, if the map is one whole ellipse, as it nearly always is."""
    sums = moments(field).tolist()
    area, at_the_frame = sums[0][0], sums[0][3] + sums[3][0]
    if area < 1 or at_the_frame > 0.5:
        return None
    *numbers, excess = ellipse_numbers(sums)
    ellipse = Ellipse(*numbers)
    return ellipse if ellipse.b > FLATTEST * ellipse.a and excess < MOST_EXCESS_SPREAD + 2 / area else None


@lru_cache(maxsize=64)
def _powers(length: int) -> NDArray[np.float32]:
    """Rows of 1, x and x², and one that picks the two ends."""
    x = np.arange(length)
    return np.array([x**0, x, x * x, (x == 0) | (x == length - 1)], np.float32)


def _from_edge(field: Field, regions: list[Region]) -> Ellipse | None:
    """Fit the ends of the largest region's rows. Where the frame cuts a row, that end is no boundary."""
    if not regions:
        return None
    region = regions[0]
    seen = (region.ends > 0) & (region.ends < field.shape[1])
    edge = row_edges(field, region.rows[seen], region.ends[seen])
    # A ragged or mostly cut region fits a wild ellipse, and a stiffer one is then nearer the truth.
    for stiffness in (1e-3, 1.0):
        ellipse = fit_ellipse(edge, stiffness=stiffness)
        if ellipse and ellipse.b > FLATTEST * ellipse.a and ellipse.a < region.size + 1:
            return ellipse
    return None

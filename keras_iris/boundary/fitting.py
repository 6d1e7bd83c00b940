"""Least-squares circles and ellipses through points."""

import math

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary.ellipse import Ellipse

Points = NDArray[np.float64]
"""N x 2, as (x, y)."""


def fit_circle(points: Points, weights: NDArray | None = None) -> Ellipse | None:
    """The algebraic least-squares circle (IRUNet equation 2; KartalOI equations 4-7), or None if there is none."""
    return fit_ellipse(points, weights, stiffness=None)


def fit_ellipse(points: Points, weights: NDArray | None = None, stiffness: float | None = 1e-4) -> Ellipse | None:
    """The algebraic least-squares ellipse, or None if there is none.

    It solves x² + y² = f + d x + e y + p (x² - y²) + q 2xy. `stiffness` pulls p and q towards 0, and so the shape
    towards a circle. That matters only where the points leave the shape open, as short arcs do. None gives a circle.
    """
    if len(points) < 3:
        return None
    x, y = (points - points[0]).T
    terms = np.array([np.ones(len(x)), x, y, x * x - y * y, 2 * x * y, x * x + y * y])
    sums = (terms if weights is None else terms * weights).dot(terms.T)
    (_, mean_x, mean_y), (_, xx, xy), (_, _, yy) = (sums[:3, :3] / sums[0, 0]).tolist()
    xx, xy, yy = xx - mean_x**2, xy - mean_x * mean_y, yy - mean_y**2
    spread = (xx + yy) ** 2
    if not xx * yy - xy * xy > 1e-9 * spread:
        return None  # on one line
    unknowns = 3
    if stiffness is not None and len(points) >= 6:
        unknowns = 5
        sums[(3, 4), (3, 4)] += (stiffness + 1e-11) * sums[0, 0] * spread
    ellipse = _from_conic(*np.linalg.solve(sums[:unknowns, :unknowns], sums[:unknowns, 5]).tolist())
    return ellipse and ellipse.placed(1, *points[0].tolist())


def _from_conic(f: float, d: float, e: float, p: float = 0.0, q: float = 0.0) -> Ellipse | None:
    stretch = math.hypot(p, q)
    if stretch >= 0.99:
        return None
    determinant = 2 * (1 - stretch**2)
    cx, cy = ((1 + p) * d + q * e) / determinant, (q * d + (1 - p) * e) / determinant
    level = f + (d * cx + e * cy) / 2
    if not level > 0:
        return None
    a, b = math.sqrt(level / (1 - stretch)), math.sqrt(level / (1 + stretch))
    return Ellipse(cx, cy, a, b, math.degrees(math.atan2(q, p) / 2) % 180)

"""Scan-and-Cluster: both boundaries from an iris mask alone. Li et al., Sensors 21:1434 (2021), sections 3.2-3.3."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keras_iris.boundary.ellipse import Ellipse
from keras_iris.boundary.fitting import Points, fit_circle, fit_ellipse
from keras_iris.boundary.maps import FLATTEST, sound_pupil
from keras_iris.boundary.regions import Field, Mask, clean_mask, row_edges
from keras_iris.errors import InputError

Stiffness = tuple[float | None, float | None]
"""Of the limbus and of the pupil, as `fit_ellipse` takes it."""
STIFFNESS: dict[str, Stiffness] = {"circle": (None, None), "ellipse": (3e-4, 3e-4)}
BAND = (0.25, 0.75)
ONE_CLUSTER = 0.015
"""Clusters whose mean lengths differ by less than this share are one: nothing hides the limbus."""
LIMBUS_TOLERANCES, PUPIL_TOLERANCES = (0.05, 0.025), (0.1, 0.04)
"""How far from the outline a point may lie, in radii, in each round of refitting."""
FEWEST_PUPIL_POINTS = 8
HOLE_REACH = 1.2
"""The pupil's edge lies no further from the iris's centre than this times the nearest third of the hole's edge."""
NO_POINTS = np.empty((0, 2))


@dataclass(frozen=True, eq=False)
class Boundaries:
    """Both outlines, and the saliency points that each was fitted to, N x 2 as (x, y)."""

    pupil: Ellipse | None
    limbus: Ellipse
    pupil_points: Points
    limbus_points: Points


@dataclass(frozen=True, eq=False)
class _Rows:
    """Each row of the region of interest that holds iris, with its first and last column."""

    y: NDArray[np.intp]
    left: NDArray[np.intp]
    right: NDArray[np.intp]


def scan_and_cluster(mask: ArrayLike, fit: Literal["circle", "ellipse"] = "circle") -> Boundaries | None:
    """The pupil and limbus of an iris mask from any source, or None if it shows no limbus.

    Args:
        mask: a 2-D array in which non-zero is iris.
        fit: the shape of the outlines, "circle" as in the paper or "ellipse".

    Example:
        >>> ring = Ellipse(50, 50, 40, 40, 0).fill((100, 100)) & ~Ellipse(50, 50, 15, 15, 0).fill((100, 100))
        >>> round(scan_and_cluster(ring).pupil.radius)
        15
    """
    mask = np.asarray(mask)
    if mask.ndim != 2:
        raise InputError(f"mask must be a 2-D array, but its shape is {mask.shape}.")
    if fit not in STIFFNESS:
        raise InputError(f"fit must be 'circle' or 'ellipse', not {fit!r}.")
    return scan_field((mask > 0) - np.float32(0.5), STIFFNESS[fit])


def scan_field(field: Field, stiffness: Stiffness = STIFFNESS["circle"], rounds: int = 2) -> Boundaries | None:
    """As `scan_and_cluster`, for logits, whose zero crossings place edges between pixels."""
    mask = clean_mask(field > 0)
    rows = _region_of_interest(mask)
    if rows is None:
        return None
    # Clean-up may have changed a pixel's side, so the mask gives the sign.
    field = np.copysign(np.abs(field) + 1e-6, mask - np.float32(0.5))
    left, right = _row_ends(field, rows)
    outer = fit_circle(_outer_saliency_points(left, right, rows))
    limbus, limbus_points = _refitted(np.concatenate([left, right]), outer, stiffness[0], LIMBUS_TOLERANCES[:rounds])
    if not (limbus and _could_be_limbus(limbus, rows)):
        return None
    inner = sound_pupil(fit_circle(_diagonal_crossings(mask, _six_points(rows), limbus)), limbus)
    edge = _edge_of_hole(field, mask, inner or limbus)
    trust = _central(edge, limbus)
    pupil, pupil_points = _refitted(edge, fit_circle(edge, trust), stiffness[1], PUPIL_TOLERANCES[:rounds], trust)
    return Boundaries(sound_pupil(pupil, limbus), limbus, pupil_points, limbus_points)


def two_means(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which values are in the higher of two k-means clusters. In one dimension, sorting finds the exact optimum."""
    ordered = np.sort(values)
    count = len(ordered)
    if count < 2:
        return np.ones(count, bool)
    lower = np.arange(1, count)
    sums = ordered.cumsum()
    between = (sums[:-1] - lower * (sums[-1] / count)) ** 2 / (lower * lower[::-1])
    return values >= ordered[between.argmax() + 1]


def _region_of_interest(mask: Mask) -> _Rows | None:
    y = np.flatnonzero(mask.any(axis=1))
    filled = mask[y]
    return _Rows(y, filled.argmax(axis=1), mask.shape[1] - 1 - filled[:, ::-1].argmax(axis=1)) if len(y) else None


def _row_ends(field: Field, rows: _Rows) -> tuple[Points, Points]:
    """The left and right ends of the rows. An end at the frame is no boundary."""
    left, right = rows.left > 0, rows.right < field.shape[1] - 1
    return row_edges(field, rows.y[left], rows.left[left]), row_edges(field, rows.y[right], rows.right[right] + 1)


def _outer_saliency_points(left: Points, right: Points, rows: _Rows) -> Points:
    """Algorithm 1: scan the band, pair each point with the furthest opposite, keep the cluster of long pairs."""
    top, bottom = (rows.y[0] + share * (rows.y[-1] - rows.y[0]) for share in BAND)
    left, right = (side[(side[:, 1] >= top) & (side[:, 1] <= bottom)] for side in (left, right))
    if min(len(left), len(right)) <= 0.8 * max(len(left), len(right)):
        return max(left, right, key=len)  # the frame cuts the other side, so no pair spans the iris
    lengths = np.sqrt((left[:, :1] - right[:, 0]) ** 2 + (left[:, 1:] - right[:, 1]) ** 2)
    points = np.concatenate([left, right])
    partner = np.concatenate([len(left) + lengths.argmax(axis=1), lengths.argmax(axis=0)])
    longest = np.concatenate([lengths.max(axis=1), lengths.max(axis=0)])
    salient = two_means(longest)
    if salient.all() or longest[~salient].mean() > (1 - ONE_CLUSTER) * longest[salient].mean():
        return points
    salient[partner[salient]] = True
    return points[salient]


def _could_be_limbus(limbus: Ellipse, rows: _Rows) -> bool:
    size = max(rows.right.max() - rows.left.min(), rows.y[-1] - rows.y[0]) + 1
    return bool(0.3 * size < limbus.a < size and limbus.b > FLATTEST * limbus.a)


def _six_points(rows: _Rows) -> NDArray[np.intp]:
    """Figure 7: the left-most and right-most points, and the ends of the rows halfway from them to top and bottom.

    Shaped (side, point from the top, x and y).
    """
    sides = []
    for columns, extreme in ((rows.left, rows.left.min()), (rows.right, rows.right.max())):
        (outermost,) = (columns == extreme).nonzero()
        middle = outermost[0] + len(outermost) // 2
        sides.append([(columns[row], rows.y[row]) for row in (middle // 2, middle, (middle + len(columns)) // 2)])
    return np.array(sides)


def _diagonal_crossings(mask: Mask, six: NDArray[np.intp], limbus: Ellipse) -> Points:
    """Figure 8: where the three diagonals cross the pupil, taken as the longest gap in the mask along each."""
    samples = int(3 * limbus.a) + 2
    starts, steps = six[0], (six[1, ::-1] - six[0]) / (samples - 1)
    x, y = (starts.T[..., None] + steps.T[..., None] * np.arange(samples) + 0.5).astype(np.intp)
    crossings = [NO_POINTS]
    for start, step, line in zip(starts, steps, mask[y, x], strict=True):
        # Each diagonal begins and ends in the mask, so a gap has two edges.
        gaps = (line[1:] != line[:-1]).nonzero()[0].reshape(-1, 2)
        if len(gaps):
            crossings.append(start + step * (gaps[(gaps[:, 1] - gaps[:, 0]).argmax(), :, None] + 0.5))
    return np.concatenate(crossings)


def _edge_of_hole(field: Field, mask: Mask, seed: Ellipse) -> Points:
    """Beyond the paper: six points cannot outvote a glint or a lid, so scan each row and column of their hole."""
    x, y = round(seed.cx), round(seed.cy)
    if not (0 <= x < mask.shape[1] and 0 <= y < len(mask)) or mask[y, x]:
        return NO_POINTS
    edge = np.concatenate([_scanned_outwards(field, mask, x, y), _scanned_outwards(field.T, mask.T, y, x)[:, ::-1]])
    return edge if len(edge) >= FEWEST_PUPIL_POINTS else NO_POINTS


def _central(edge: Points, limbus: Ellipse) -> NDArray:
    """Weights. Where a lid opens the hole, its edge runs on along that lid, away from the middle of the iris."""
    reach = limbus.distance(*edge.T)
    return 1 / (1 + (reach / (HOLE_REACH * np.sort(reach)[len(reach) // 3])) ** 12) if len(edge) else reach


def _scanned_outwards(field: Field, mask: Mask, x: int, y: int) -> Points:
    """Where the rows of the hole around (x, y) first meet the mask, on either side of column x."""
    # A distance of 0 means that the scan meets no mask, since (x, y) itself is in the hole.
    up, down = mask[y::-1, x].argmax(), mask[y:, x].argmax()
    top, bottom = y + 1 - up if up else 0, y + down if down else len(mask)
    to_left, to_right = mask[top:bottom, x::-1].argmax(axis=1), mask[top:bottom, x:].argmax(axis=1)
    (on_left,), (on_right,) = to_left.nonzero(), to_right.nonzero()
    after = np.concatenate([x + 1 - to_left[on_left], x + to_right[on_right]])
    return row_edges(field, np.concatenate([on_left, on_right]) + top, after)


def _refitted(
    edge: Points,
    shape: Ellipse | None,
    stiffness: float | None,
    tolerances: tuple[float, ...],
    trust: NDArray | float = 1.0,
) -> tuple[Ellipse | None, Points]:
    """Beyond the paper: refit to the points that lie near the shape, and give those too.

    Their weights fall off smoothly, so that a small change in the mask makes a small change in the result.
    """
    if shape is None:
        return None, NO_POINTS
    for tolerance in tolerances:
        error = (shape.distance(*edge.T) - 1) / max(tolerance, 0.4 / shape.radius)
        weights = trust / (1 + np.square(error * error))
        shape = fit_ellipse(edge, weights, stiffness) or shape
    return shape, edge[weights > 0.5]

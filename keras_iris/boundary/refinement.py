"""The pupil's outline, moved from the network's coarse map onto the picture's own edge."""

import math

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary.ellipse import Ellipse

RAYS, FEWEST_RAYS = 64, 20
ALONG_RAY = np.linspace(-1, 1, 13)[:, None]
LEVELS = np.array([[1, 1] + [0] * 11, [0] * 11 + [1, 1]], np.float32) / 2
"""Picks the tone of the pupil and of the iris from the two ends of each ray."""
_TURN = np.arange(RAYS) * (math.tau / RAYS)
WAVES = np.array([np.ones(RAYS), np.cos(_TURN), np.sin(_TURN), np.cos(2 * _TURN), np.sin(2 * _TURN)])
"""How the outline moves on each ray when an ellipse grows, shifts either way and stretches either way."""
ANCHOR = 0.3 * np.eye(5)
"""The starting ellipse weighs as much as this many rays, which settles what a short arc leaves open."""
STRAY_EDGE = 0.25
"""Of the rays' reach: an edge this far from the first fit counts half in the second."""


def rays_across(pupil: Ellipse, reach: float) -> NDArray[np.float64]:
    """x and y of the points at which to read the picture, each (points, rays), from about `reach` inside to outside."""
    directions = pupil.axes.dot(WAVES[1:3])[:, None]
    return directions * (1 + ALONG_RAY * (reach / pupil.radius)) + np.array([[[pupil.cx]], [[pupil.cy]]])


def refined(pupil: Ellipse, reach: float, profiles: NDArray[np.float32], uncovered: NDArray) -> Ellipse:
    """The ellipse through the edges on these rays, or `pupil` itself if too few of them are clean.

    Args:
        pupil, reach: as given to `rays_across`.
        profiles: the picture's grey levels at those points.
        uncovered: for each ray, from 0 to 1, how sure it is that no lid lies over it.
    """
    edges, weights = _edges(profiles, uncovered)
    if weights.sum() < FEWEST_RAYS:
        return pupil
    first = _waves_through(edges, weights)
    change = _waves_through(edges, weights * _tolerated(edges - first.dot(WAVES), STRAY_EDGE))
    growth, along, across, stretch, shear = (change * (reach / pupil.radius)).tolist()
    moved = pupil.axes.dot(np.array([[1 + growth + stretch, shear, along], [shear, 1 + growth - stretch, across]]))
    (ax, bx, x), (ay, by, y) = moved.tolist()
    spread = ((ax * ax + bx * bx) / 4, (ax * ay + bx * by) / 4, (ay * ay + by * by) / 4)
    return Ellipse.from_spread(pupil.cx + x, pupil.cy + y, *spread)


def _edges(profiles: NDArray[np.float32], uncovered: NDArray) -> tuple[NDArray, NDArray]:
    """Where each ray crosses the edge, from -1 to 1, and how far to trust it."""
    levels = LEVELS.dot(profiles)
    inner, contrast = levels[0], levels[1] - levels[0]
    clear = uncovered > 0.5
    count = np.count_nonzero(clear)
    if count < FEWEST_RAYS:
        return inner, np.zeros(RAYS)
    usual_inner, usual_contrast = np.sort(np.array([inner[clear], contrast[clear]]))[:, count // 2].tolist()
    if not usual_contrast:
        return inner, np.zeros(RAYS)
    strength = np.maximum(contrast / usual_contrast, 0.1)
    rise = (profiles - inner) / (strength * usual_contrast)
    # The area under a rise from 0 to 1 places its edge, whatever the blur.
    edges = (len(rise) - 2 * rise.sum(axis=0)) / (len(rise) - 1)
    # A glint or a lash changes the contrast, lifts the pupil's tone, or overshoots on the way.
    oddness = np.maximum(np.abs(np.log(strength)), np.abs(inner - usual_inner) * (1.2 / abs(usual_contrast)))
    oddness = np.maximum(oddness, np.abs(rise - 0.5).max(axis=0) * 2 - 1)
    return edges, uncovered * _tolerated(oddness, 0.5)


def _tolerated(error: NDArray, tolerance: float) -> NDArray:
    """Weights that fall off smoothly, so that a small change in the picture makes a small change in the result."""
    return 1 / (1 + np.square(np.square(error / tolerance)))


def _waves_through(edges: NDArray, weights: NDArray) -> NDArray:
    weighted = WAVES * weights
    return np.linalg.solve(weighted.dot(WAVES.T) + ANCHOR, weighted.dot(edges))

"""Shapes as labelling tools draw them, and how much of each pixel they cover.

Coordinates here are the tools': the picture's top left corner is (0, 0), so the first pixel's centre is (0.5, 0.5).
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from keras_iris.errors import InputError
from keras_iris.labels import Coverage

_LINES_PER_PIXEL = 8
_ELLIPSE_CORNERS = 360
_FEWEST_TRACED_CORNERS = 12


@dataclass(frozen=True)
class Polygon:
    corners: bytes
    """float32 pairs: as Python numbers, a large set's traced outlines would take gigabytes."""
    relative: bool = False
    """Coordinates are shares of the width and height."""

    @classmethod
    def of(cls, points: ArrayLike, relative: bool = False) -> "Polygon":
        corners = np.asarray(points, float)
        if corners.size % 2 or corners.size < 6 or not np.isfinite(corners).all():
            raise ValueError("a polygon needs at least three corners, each a pair of numbers")
        return cls(corners.astype(np.float32).tobytes(), relative)

    def coverage(self, height: int, width: int) -> Coverage:
        corners = np.frombuffer(self.corners, np.float32).reshape(-1, 2).astype(float)
        corners *= (width, height) if self.relative else 1
        if _is_traced(corners):
            canvas = np.zeros((height, width), np.uint8)
            cv2.fillPoly(canvas, [np.rint(corners).astype(np.int32)], (255,))
            return canvas
        return _fill(corners, height, width)


@dataclass(frozen=True)
class Oval:
    cx: float
    cy: float
    rx: float
    ry: float
    degrees: float = 0.0
    """From +x towards +y."""

    def __post_init__(self) -> None:
        if not np.isfinite([self.cx, self.cy, self.rx, self.ry, self.degrees]).all() or min(self.rx, self.ry) <= 0:
            raise ValueError("a circle or ellipse needs a centre and radii above zero")

    def coverage(self, height: int, width: int) -> Coverage:
        around = np.linspace(0, 2 * np.pi, _ELLIPSE_CORNERS, endpoint=False)
        rim = (self.rx * np.cos(around) + 1j * self.ry * np.sin(around)) * np.exp(1j * np.radians(self.degrees))
        return _fill(np.column_stack([self.cx + rim.real, self.cy + rim.imag]), height, width)


@dataclass(frozen=True)
class Runs:
    """Painted pixels in a box, as the lengths of runs that are off and on in turn."""

    lengths: tuple[int, ...]
    height: int
    width: int
    top: int = 0
    left: int = 0
    by_column: bool = False

    def __post_init__(self) -> None:
        if min((*self.lengths, self.height, self.width)) < 0 or sum(self.lengths) != self.height * self.width:
            raise ValueError(f"a mask's runs do not add up to its size, {self.width}x{self.height}")

    def coverage(self, height: int, width: int) -> Coverage:
        if self.height > 2 * height or self.width > 2 * width:
            raise InputError(f"a mask of {self.width}x{self.height} pixels does not fit the {width}x{height} image")
        flat = np.repeat((np.arange(len(self.lengths)) % 2 * 255).astype(np.uint8), self.lengths)
        box = flat.reshape((self.height, self.width), order="F" if self.by_column else "C")
        top, left = max(self.top, 0), max(self.left, 0)
        box = box[top - self.top :, left - self.left :][: max(height - top, 0), : max(width - left, 0)]
        canvas = np.zeros((height, width), np.uint8)
        canvas[top : top + box.shape[0], left : left + box.shape[1]] = box
        return canvas


Shape = Polygon | Oval | Runs


def _is_traced(corners: NDArray) -> bool:
    """Whether a converter followed a mask's rim from pixel to pixel, so that the corners are pixels of the region.

    Read as an outline, such a polygon would lose half a pixel all round: a tenth of a small pupil.
    """
    whole = np.rint(corners)
    if len(corners) < _FEWEST_TRACED_CORNERS or np.abs(corners - whole).max() > 0.01:
        return False
    across, down = np.abs(whole - np.roll(whole, 1, axis=0)).T
    straight = (across == 0) | (down == 0)
    return bool(np.all(straight | (across == down)) and not straight.all())


def _fill(corners: NDArray, height: int, width: int) -> Coverage:
    """Fill by the even-odd rule, exactly along each scan line. OpenCV's and Pillow's fills grow a shape by its rim."""
    canvas = np.zeros((height, width), np.uint8)
    left, top = np.clip(np.floor(corners.min(axis=0)), 0, (width, height)).astype(int)
    right, bottom = np.clip(np.ceil(corners.max(axis=0)), 0, (width, height)).astype(int)
    (x0, y0), (x1, y1) = corners.T, np.roll(corners, -1, axis=0).T
    lines = top + (np.arange((bottom - top) * _LINES_PER_PIXEL) + 0.5) / _LINES_PER_PIXEL
    line, edge = np.nonzero((y0 <= lines[:, None]) != (y1 <= lines[:, None]))
    crossings = x0[edge] + (lines[line] - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    # Each line crosses an even number of edges, so in order the crossings enter and leave the shape in turn.
    order = np.lexsort((crossings, line))
    x, row = np.clip(crossings[order], left, right) - left, line[order] // _LINES_PER_PIXEL
    sign = 1 - np.arange(len(x)) % 2 * 2
    column = x.astype(int)
    steps = np.zeros((bottom - top, right - left + 2))
    np.add.at(steps, (row, column), sign * (column + 1 - x))
    np.add.at(steps, (row, column + 1), sign * (x - column))
    canvas[top:bottom, left:right] = np.rint(steps.cumsum(axis=1)[:, :-2] * (255 / _LINES_PER_PIXEL))
    return canvas

"""Sampling of a picture or a map, at scattered points or on a grid. Beyond its edge, the edge repeats."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_PIXELS_ACROSS = 8


class Axis(NamedTuple):
    """`length` evenly spaced places along rows or columns."""

    first: float
    step: float
    length: int


def at_points(image: NDArray, x: NDArray, y: NDArray) -> NDArray[np.float32]:
    """The values at each (x, y), which have one shape. Any channels come last."""
    (rows, down), (columns, across) = _neighbours(y, image.shape[0]), _neighbours(x, image.shape[1])
    planes = []
    for pixels in _by_channel(image, rows[:, None], columns):
        upper, lower = pixels.astype(np.float32, copy=False)
        left, right = _mix(upper, lower, down)
        planes.append(_mix(left, right, across))
    return planes[0] if image.ndim == 2 else np.moveaxis(np.array(planes), 0, -1)


def on_grid(image: NDArray, y: Axis, x: Axis) -> NDArray[np.float32]:
    """The values at each of these rows and columns. Any channels come last.

    Where the steps are wider than two pixels, each value blends pixels half a step apart rather than neighbours.
    That halves the noise, at a cost that does not depend on the picture's size.
    """
    (rows, down), (columns, across) = _taps(y, image.shape[0]), _taps(x, image.shape[1])
    top, left, enlarging = rows[0, 0], columns[0, 0], y.step < 1
    strip = image[slice(top, rows[1, -1] + 1) if enlarging else rows.ravel(), left : columns[1, -1] + 1]
    # Channels are gathered number by number into planes, as NumPy is slow on small groups.
    depth = strip.size // (strip.shape[0] * strip.shape[1])
    places = (columns - left)[:, None] * depth + np.arange(depth)[:, None]
    pixels = strip.reshape(len(strip), -1).take(places, axis=1, mode="clip").astype(np.float32, copy=False)
    lines = _mix(pixels[:, 0], pixels[:, 1], across)
    upper, lower = lines.take(rows - top, axis=0) if enlarging else lines.reshape(2, y.length, depth, -1)
    values = _mix(upper, lower, down[:, None, None])
    return values[:, 0] if image.ndim == 2 else values.transpose(0, 2, 1)


def cell_means(image: NDArray, y: Axis, x: Axis) -> NDArray[np.float32]:
    """As `on_grid`, for cells that are many pixels wide: the mean of pixels spread evenly over each."""
    rows, columns = _spread_over_cells(y, image.shape[0]), _spread_over_cells(x, image.shape[1])
    left, right = columns[0, 0], columns[-1, -1] + 1
    # Rows are summed first, as that is far quicker than picking columns.
    lines = image[rows[0], left:right].astype(np.float32)
    for more in rows[1:]:
        lines += image[more, left:right]
    return lines.take(columns - left, axis=1).sum(axis=1) / np.float32(len(rows) * len(columns))


def _by_channel(image: NDArray, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> list[NDArray]:
    """The pixels at these places, a channel at a time, as NumPy is slow on small groups."""
    depth = image.size // (image.shape[0] * image.shape[1])
    if not image.flags.c_contiguous:  # Flattening a crop or a mirror image would copy all of it.
        return [np.atleast_3d(image)[rows, columns, channel] for channel in range(depth)]
    places = rows * (image.shape[1] * depth) + columns * depth
    return [image.ravel()[channel:].take(places, mode="clip") for channel in range(depth)]


def _spread_over_cells(axis: Axis, size: int) -> NDArray[np.intp]:
    """Pixels, shaped (pixel of a cell, cell)."""
    count = min(round(axis.step / 1.5), MOST_PIXELS_ACROSS)
    places = np.add.outer((np.arange(count) + 0.5) / count - 0.5, np.arange(axis.length)) * axis.step + axis.first
    return np.rint(places).clip(0, size - 1).astype(np.intp)


@lru_cache(maxsize=16)
def _taps(axis: Axis, size: int) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Kept, because a camera's frames share their wide window and, while the eye is still, their close one."""
    return _neighbours(np.arange(axis.length) * axis.step + axis.first, size, max(axis.step / 2, 1))


def _neighbours(places: NDArray, size: int, apart: float = 1) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """The pixels before and after each place, stacked, and the share of the second."""
    pair = np.floor(np.add.outer(np.array([(1 - apart) / 2, (1 + apart) / 2], places.dtype), places))
    share = places - pair[0] if apart == 1 else (places - pair[0]) / (pair[1] - pair[0])
    return np.minimum(np.maximum(pair, 0), size - 1).astype(np.intp), share.astype(np.float32)


def _mix(first: NDArray[np.float32], second: NDArray[np.float32], share: NDArray[np.float32]) -> NDArray[np.float32]:
    mixed = second - first
    mixed *= share
    mixed += first
    return mixed

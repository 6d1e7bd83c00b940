"""Connected regions of a mask, their sub-pixel edges, and its clean-up."""

import math

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary.ellipse import Ellipse

Mask = NDArray[np.bool_]
Field = NDArray[np.floating]
"""Positive inside a region, as a map of logits is."""


class Region:
    def __init__(self, rows: NDArray[np.intp], ends: NDArray[np.intp]) -> None:
        """Its runs, from top to bottom, as two entries each: the first column, then the column after the last."""
        self.rows, self.ends = rows, ends
        columns = ends.tolist()
        self.area: int = sum(columns[1::2]) - sum(columns[::2])
        self.top, self.bottom, self.left, self.right = int(rows[0]), int(rows[-1]), min(columns), max(columns) - 1
        self.size: int = max(self.bottom - self.top, self.right - self.left) + 1
        self.centre = ((self.left + self.right) / 2, (self.top + self.bottom) / 2)

    def paint(self, array: NDArray, value: float) -> None:
        for row, (start, stop) in zip(self.rows[::2], self.ends.reshape(-1, 2), strict=True):
            array[row, start:stop] = value

    def gap_to(self, x: float, y: float) -> float:
        """From its bounding box."""
        return math.hypot(max(self.left - x, x - self.right, 0), max(self.top - y, y - self.bottom, 0))

    def rough_circle(self, shape: tuple[int, ...]) -> Ellipse:
        """The circle across its longer side. Where the frame cuts it, the circle runs on beyond the frame."""
        radius = self.size / 2

        def middle(first: int, last: int, length: int) -> float:
            if (first == 0) == (last == length - 1):
                return (first + last) / 2
            return last + 0.5 - radius if first == 0 else first - 0.5 + radius

        return Ellipse(
            middle(self.left, self.right, shape[1]), middle(self.top, self.bottom, shape[0]), radius, radius, 0
        )


def find_regions(mask: Mask) -> list[Region]:
    """The 8-connected regions, largest first."""
    pitch = mask.shape[1] + 2
    padded = np.zeros((len(mask), pitch), bool)
    padded[:, 1:-1] = mask
    flat = padded.ravel()
    changes = (flat[1:] != flat[:-1]).nonzero()[0]
    rows, ends = np.divmod(changes, pitch)
    starts, stops = changes[::2], changes[1::2]
    # Each run touches those from `first` up to `last` in the row above.
    first, last = stops.searchsorted(starts - pitch), starts.searchsorted(stops - pitch, "right")
    if np.count_nonzero(first == last) == 1:
        return [Region(rows, ends)]  # every run hangs from the same one
    groups = (np.array([entry for run in group for entry in (2 * run, 2 * run + 1)]) for group in _joined(first, last))
    return sorted((Region(rows[group], ends[group]) for group in groups), key=lambda region: -region.area)


def _joined(first: NDArray[np.intp], last: NDArray[np.intp]) -> list[list[int]]:
    """The numbers of the runs in each region, in order."""
    group_of: list[list[int]] = []
    groups: list[list[int]] = []
    for run, (above, end) in enumerate(zip(first.tolist(), last.tolist(), strict=True)):
        if above == end:
            groups.append(kept := [])
        else:
            kept = group_of[above]
        for emptied in (group_of[other] for other in range(above + 1, end)) if end - above > 1 else ():
            if emptied is not kept:
                if len(kept) < len(emptied):
                    kept, emptied = emptied, kept
                for member in emptied:
                    group_of[member] = kept
                kept += emptied
                emptied.clear()
        kept.append(run)
        group_of.append(kept)
    return [sorted(group) for group in groups if group]


def row_edges(field: Field, rows: NDArray[np.intp], after: NDArray[np.intp]) -> NDArray[np.float64]:
    """Points (x, y) where each row crosses zero, between column `after` and the one before. Both are in the field."""
    second = field[rows, after]
    return np.array([after - second / (second - field[rows, after - 1]), rows]).T


def clean_mask(mask: Mask) -> Mask:
    """Close pinholes, open away specks, and keep the largest region with the sizeable pieces beside it."""
    # Growing the complement erodes, and leaves alone what touches the frame.
    mask = _grown(~_grown(_grown(~_grown(mask))))
    regions = find_regions(mask)
    for region in regions[1:]:
        main = regions[0]
        # A low lid or a lash can cut the ring in two.
        if region.area < 0.05 * main.area or math.dist(region.centre, main.centre) > 1.6 * main.size:
            region.paint(mask, False)
    return mask


def _grown(mask: Mask) -> Mask:
    """By a 3 x 3 cross."""
    grown = mask.copy()
    grown[1:] |= mask[:-1]
    grown[:-1] |= mask[1:]
    grown[:, 1:] |= mask[:, :-1]
    grown[:, :-1] |= mask[:, 1:]
    return grown

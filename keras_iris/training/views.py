"""A labelled picture cut down to what training looks at: the whole frame, small, and the iris, close."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.labels import Labels
from keras_iris.runtime.window import REACH, to_grey

HEADROOM = 1.375
"""Views keep this many times the network's input size, so that zooming in loses nothing."""
CLOSE_REACH = 2.3
"""In iris radii: enough for the close window at its widest and furthest off centre."""
LIMBUS_TO_PUPIL = 2.8
"""For placing the close window where only the pupil is labelled."""


@dataclass(frozen=True)
class View:
    pixels: NDArray[np.uint8]
    """HxWx4: grey, then the coverage of the mask, the pupil and the limbus."""
    known: tuple[bool, ...]
    """Which of those three are labelled."""
    iris: Ellipse | None


def view_size(input_size: int) -> int:
    return round(input_size * HEADROOM)


def whole_view(image: NDArray, labels: Labels) -> View:
    maps = (labels.mask, labels.pupil, labels.limbus)
    grey = to_grey(image)
    if image.dtype != np.uint8:
        grey = (grey - grey.min()) * (255 / max(float(np.ptp(grey)), 1e-9))
    planes = [(grey + 0.5).astype(np.uint8), *(np.zeros(grey.shape, np.uint8) if m is None else m for m in maps)]
    return View(np.asarray(cv2.merge(planes), np.uint8), tuple(m is not None for m in maps), rough_iris(labels))


def cut_views(image: NDArray, labels: Labels, input_size: int) -> tuple[View, ...]:
    """The wide view, and a close one if the iris has detail that the wide one loses."""
    whole = whole_view(image, labels)
    wide = _shrunk(whole, view_size(input_size) / max(image.shape[:2]))
    if wide is whole or whole.iris is None:
        return (wide,)
    rows, columns = whole.iris.box(image.shape, margin=(CLOSE_REACH - 1) * whole.iris.a)
    close = View(whole.pixels[rows, columns], whole.known, whole.iris.placed(1, -columns.start, -rows.start))
    return wide, _shrunk(close, view_size(input_size) / (2 * REACH * whole.iris.a))


def rough_iris(labels: Labels) -> Ellipse | None:
    """A circle around the largest labelled iris, good enough to aim a window."""
    for coverage, factor in ((labels.limbus, 1.0), (labels.mask, 1.0), (labels.pupil, LIMBUS_TO_PUPIL)):
        if coverage is None:
            continue
        outlines = cv2.findContours((coverage > 127).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        if outlines:
            # A lid can split a mask in two, so pieces near the largest belong to it.
            centre, radius = cv2.minEnclosingCircle(max(outlines, key=cv2.contourArea))
            near = [o for o in outlines if np.hypot(*(o.mean(axis=(0, 1)) - centre)) <= 3.5 * radius + 1]
            (cx, cy), radius = cv2.minEnclosingCircle(np.concatenate(near))
            radius = max(radius * factor, 2.0)
            return Ellipse(cx, cy, radius, radius, 0.0)
    return None


def _shrunk(view: View, scale: float) -> View:
    if scale >= 1:
        return view
    height, width = view.pixels.shape[:2]
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    pixels = np.asarray(cv2.resize(view.pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    return View(pixels, view.known, view.iris and view.iris.placed(scale, (scale - 1) / 2, (scale - 1) / 2))

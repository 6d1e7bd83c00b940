"""A labelled picture cut down to what training looks at: the whole frame, small, and the iris, close."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.labels import Labels, Site
from keras_iris.runtime.window import LIMBUS_TO_PUPIL, REACH
from keras_iris.tones import to_grey, to_uint8

HEADROOM = 1.375
"""Views keep this many times the network's input size, so that zooming in loses nothing."""
CLOSE_REACH = 2.3
"""In iris radii: enough for the close window at its widest and furthest off centre."""


@dataclass(frozen=True)
class View:
    pixels: NDArray[np.uint8]
    """Grey, then a channel for each of `names`."""
    names: tuple[str, ...]
    sites: tuple[Site, ...]
    rendered: bool
    """Then it is known to be upright, and to hold no eye but its sites."""

    @property
    def grey(self) -> NDArray[np.uint8]:
        return self.pixels[..., 0]

    def placed(self, pixels: NDArray[np.uint8], scale: float, x: float, y: float) -> View:
        """With other pixels, in which the old ones are scaled about the origin, then moved by (x, y)."""
        sites = tuple(replace(site, iris=site.iris.placed(scale, x, y)) for site in self.sites)
        return replace(self, pixels=pixels, sites=sites)

    def upright(self, turn: int) -> View:
        """From lying this many quarter turns anticlockwise."""
        view = self
        for _ in range(turn):
            last = len(view.pixels) - 1
            sites = tuple(replace(s, iris=replace(s.iris, cx=last - s.iris.cy, cy=s.iris.cx)) for s in view.sites)
            view = replace(view, pixels=np.ascontiguousarray(np.rot90(view.pixels, -1)), sites=sites)
        return view


def view_size(input_size: int) -> int:
    return round(input_size * HEADROOM)


def whole_view(image: NDArray, labels: Labels) -> View:
    grey = (to_grey(to_uint8(image)) + 0.5).astype(np.uint8)
    pixels = np.dstack([grey, *labels.maps.values()])
    if labels.sites is not None:
        return View(pixels, tuple(labels.maps), labels.sites, rendered=True)
    iris, pupil_seen = rough_iris(labels), None if labels.pupil is None else bool(labels.pupil.any())
    return View(pixels, tuple(labels.maps), (Site(iris, "open", None, pupil_seen),) if iris else (), rendered=False)


def cut_views(image: NDArray, labels: Labels, input_size: int) -> tuple[View, ...]:
    """The wide view, and a close one if the iris has detail that the wide one loses."""
    whole = whole_view(image, labels)
    wide = _shrunk(whole, view_size(input_size) / max(image.shape[:2]))
    if wide is whole or not whole.sites:
        return (wide,)
    iris = whole.sites[0].iris
    rows, columns = iris.box(image.shape, margin=(CLOSE_REACH - 1) * iris.a)
    close = whole.placed(whole.pixels[rows, columns], 1, -columns.start, -rows.start)
    return wide, _shrunk(close, view_size(input_size) / (2 * REACH * iris.a))


def rough_iris(labels: Labels) -> Ellipse | None:
    """A circle around the largest labelled iris, good enough to aim a window."""
    regions = ((labels.limbus, 1.0), (labels.exposed_iris, 1.0), (labels.mask, 1.0), (labels.pupil, LIMBUS_TO_PUPIL))
    for coverage, factor in regions:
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
    height, width = view.grey.shape
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    planes = [cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in cv2.split(view.pixels)]
    return view.placed(np.dstack(planes), scale, (scale - 1) / 2, (scale - 1) / 2)

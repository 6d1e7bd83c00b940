"""An eye as a few shapes that a person can drag. Coordinates are the tools': the first pixel's centre is (0.5, 0.5)."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.runtime import Eye

MOST_LID_CORNERS = 14
USUAL_PUPIL = 0.4
"""Of the limbus. Where no pupil is seen, this gives the person a shape to move."""


@dataclass(frozen=True, eq=False)
class Sketch:
    limbus: Ellipse
    pupil: Ellipse
    opening: NDArray[np.float64] | None
    """Its corners, as (x, y)."""
    confidence: float


def sketch_of(eye: Eye) -> Sketch:
    limbus = eye.site
    pupil = eye.pupil or Ellipse(limbus.cx, limbus.cy, USUAL_PUPIL * limbus.a, USUAL_PUPIL * limbus.b, limbus.angle)
    # A model without the opening still shows where the lids cross the iris.
    shown = eye.opening if eye.opening is not None else eye.iris if eye.limbus else limbus.fill(eye.iris.shape)
    lids = _corners(shown, convex=eye.opening is None)
    return Sketch(limbus.placed(1, 0.5, 0.5), pupil.placed(1, 0.5, 0.5), lids, eye.confidence)


def _corners(region: NDArray[np.bool_], convex: bool) -> NDArray[np.float64] | None:
    outlines = cv2.findContours(region.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if not outlines:
        return None
    outline = cv2.convexHull(np.concatenate(outlines)) if convex else max(outlines, key=cv2.contourArea)
    tolerance = 0.5
    while len(corners := cv2.approxPolyDP(outline, tolerance, closed=True)) > MOST_LID_CORNERS:
        tolerance *= 1.15
    return np.asarray(corners, np.float64).reshape(-1, 2) + 0.5 if len(corners) > 2 else None

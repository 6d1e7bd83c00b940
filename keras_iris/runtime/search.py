"""Where to look closely: at whatever may be an iris, and in tiles for eyes too small for the whole picture to show."""

import math

import numpy as np

from keras_iris.boundary import Ellipse
from keras_iris.boundary.regions import find_regions
from keras_iris.runtime.look import Look
from keras_iris.runtime.spec import IRIS_MAPS
from keras_iris.runtime.window import Window, around_pupil

TILE_SIDE = 0.3
"""Of the picture's width. An iris 2% of that width is then 8.5 pixels across in a 128-pixel window."""
TILE_OVERLAP = 0.2
MOST_TILES_A_SIDE = 10
MOST_CANDIDATES = 4


def candidates(wide: Look, faintest: float) -> list[Ellipse]:
    """Rough circles around whatever may be an iris, largest first. Even a faint response earns a close look."""
    wide = wide.within_picture()
    name = next(name for name in (*IRIS_MAPS, "pupil") if name in wide.maps)
    logits = wide.maps[name]
    peak = float(logits.max(initial=-np.inf))
    if peak < faintest:
        return []
    regions = find_regions(logits > min(0.0, peak - 1.5))
    circles = [wide.in_picture(region.rough_circle(logits.shape)) for region in regions[:MOST_CANDIDATES]]
    return list(map(around_pupil, circles)) if name == "pupil" else circles


def same_eye(circle: Ellipse, limbus: Ellipse) -> bool:
    """Two eyes are ten radii apart, so anything much nearer is the same eye or a part of it."""
    return math.hypot(circle.cx - limbus.cx, circle.cy - limbus.cy) < 2.5 * limbus.a


def tiles(shape: tuple[int, ...], input_size: int) -> list[Window]:
    """Overlapping windows that cover the picture, or none if they would show no more than the whole frame does."""
    height, width = shape[:2]
    side = max(TILE_SIDE * width, input_size, max(height, width) / (MOST_TILES_A_SIDE * (1 - TILE_OVERLAP)))
    if side > 0.7 * max(height, width):
        return []

    def centres(length: int) -> list[float]:
        slack = max(length - side, 0)
        count = math.ceil(slack / (side * (1 - TILE_OVERLAP))) + 1
        return ((length - 1) / 2 + np.linspace(-slack / 2, slack / 2, count)).tolist()

    return [Window(x, y, side) for y in centres(height) for x in centres(width)]

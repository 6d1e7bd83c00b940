"""A comparison as a picture."""

import numpy as np
from numpy.typing import NDArray

from keras_iris.drawing import COLOURS, tint
from keras_iris.matching.comparing import Comparison
from keras_iris.measures import PolarIris
from keras_iris.tones import to_uint8

UNUSED, DIFFERENT = (70, 70, 110), COLOURS["point"]


def draw_comparison(first: PolarIris, second: PolarIris, comparison: Comparison) -> NDArray[np.uint8]:
    """RGB: the first strip turned to fit the second; the second; and green where their bits agree, red where not."""
    rows, columns = second.strip.shape
    turn = round(np.nan_to_num(comparison.degrees) / 360 * columns)
    cells = comparison.disagreement
    share = cells.repeat(rows // len(cells), axis=0).repeat(columns // cells.shape[1], axis=1)[..., None]
    colours = np.where(np.isnan(share), UNUSED, share * DIFFERENT + (1 - share) * COLOURS["iris mask"])
    gap = np.full((4, columns, 3), 255, np.uint8)
    return np.vstack([np.roll(_shown(first), turn, axis=1), gap, _shown(second), gap, colours.astype(np.uint8)])


def _shown(polar: PolarIris) -> NDArray[np.uint8]:
    low, high = np.percentile(polar.strip[polar.mask], (1, 99))
    canvas = np.dstack([to_uint8(polar.strip.clip(low, high))] * 3)
    canvas[~polar.mask] //= 3
    tint(canvas, ~polar.mask, UNUSED)
    return canvas

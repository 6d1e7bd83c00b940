"""The eyeball between the lids, from corner to corner, which the iris's own window cuts off."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.boundary.regions import find_regions
from keras_iris.runtime.look import Look, look_through
from keras_iris.runtime.network import Network
from keras_iris.runtime.window import OPENING_REACH, REACH, Window

MARGIN = 1.25
"""The second window's side, over the opening's length."""


def look_at_opening(network: Network, image: NDArray, iris: Ellipse, turn: int) -> Look:
    """Find the corners in a wide window, then measure in one that fits them.

    That one is averaged with its mirror image, as one pass is unsure where the corners end.
    """
    window = Window.around(iris, OPENING_REACH)
    rough = _own_opening(look_through(network, image, window.snapped(image.shape), turn), iris)
    rows, columns = np.nonzero(rough.maps["opening"] > 0)
    if rows.size:
        cx = rough.x + rough.step * float(columns.min() + columns.max()) / 2
        cy = rough.y + rough.step * float(rows.min() + rows.max()) / 2
        side = MARGIN * rough.step * float(max(np.ptp(rows), np.ptp(columns)) + 1)
        window = Window(cx, cy, min(max(side, 2 * REACH * iris.a), window.side))
    return _own_opening(look_through(network, image, window.snapped(image.shape), turn, flip=True), iris)


def _own_opening(look: Look, iris: Ellipse) -> Look:
    """Only the opening in the picture, without the pieces that lie apart from this iris, such as a shiny cheek."""
    look = look.within_picture()
    logits = look.maps["opening"].copy()
    for piece in find_regions(logits > 0):
        if piece.gap_to((iris.cx - look.x) / look.step, (iris.cy - look.y) / look.step) > iris.a / look.step:
            piece.paint(logits, -1)
    return replace(look, maps={"opening": logits})

"""Results drawn over their picture."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from keras_iris.data.images import to_uint8
from keras_iris.runtime import Eye

COLOURS = {"iris mask": (0, 200, 120), "pupil": (60, 220, 255), "limbus": (255, 210, 0), "point": (255, 90, 40)}
MASK_OPACITY = 0.35


def draw_overlay(image: NDArray, eyes: Sequence[Eye]) -> NDArray[np.uint8]:
    """An RGB copy of the picture, with each mask tinted and each ellipse outlined."""
    pixels = to_uint8(image)
    canvas = np.asarray(
        cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels[..., :3].copy(), np.uint8
    )
    tint = np.column_stack([np.eye(3) * (1 - MASK_OPACITY), np.multiply(COLOURS["iris mask"], MASK_OPACITY)])
    for eye in eyes:
        box = eye.mask_box
        if canvas[box].size:
            canvas[box] = cv2.copyTo(cv2.transform(canvas[box], tint), eye.mask[box].view(np.uint8), canvas[box].copy())
        for name, ellipse in (("limbus", eye.limbus), ("pupil", eye.pupil)):
            if ellipse:
                sixteenths = np.rint(ellipse.outline(48) * 16).astype(np.int32)
                cv2.polylines(
                    canvas, [sixteenths], True, COLOURS[name], max(round(eye.limbus.a / 80), 1), cv2.LINE_AA, 4
                )
    return canvas

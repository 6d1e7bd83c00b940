"""Grey levels: from colour, for the network, and for display."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
STRAY_SHARE = 1e-4
"""At either end of a deep picture's range, this share of its values may be hot or dead pixels."""


def to_grey(pixels: NDArray) -> NDArray[np.float32]:
    """Luma of RGB or RGBA pixels; grey ones pass through."""
    return np.asarray(LUMA @ pixels[..., :3].transpose(0, 2, 1) if pixels.ndim == 3 else pixels, np.float32)


def standardise(grey: Any, xp: Any = np) -> Any:
    """The same output whatever the gain and offset, so bit depth and exposure do not matter.

    The square root spends more of int8's steps on the dark tones, where a brown iris meets its pupil. `xp` is NumPy,
    or stands for it in a standalone file's graph.
    """
    count = math.prod(grey.shape)
    values = grey - xp.min(grey)
    level = xp.sum(values) / count
    values *= 1 / (level + 1e-30)
    values += 0.15
    values = xp.sqrt(values)
    values -= xp.sum(values) / count
    is_not_blank = level / (level + 1e-30)
    values *= is_not_blank / xp.sqrt(xp.sum(values * values) / count + 1e-12)
    return xp.clip(values, -4, 4)


def tone_range(image: NDArray) -> tuple[float, float]:
    """Black and white: 0 and 255 in an 8-bit picture, and otherwise its own range without stray pixels."""
    if image.dtype == np.uint8:
        return 0.0, 255.0
    values = np.nan_to_num(image.astype(np.float32).ravel(), copy=False, posinf=0, neginf=0)
    strays = min(3 + int(STRAY_SHARE * values.size), (values.size - 1) // 4)
    values.partition((strays, -1 - strays))
    return float(values[strays]), float(values[-1 - strays])


def to_uint8(image: NDArray) -> NDArray[np.uint8]:
    """An 8-bit picture as it is, and a deeper one stretched over its `tone_range`."""
    if image.dtype == np.uint8:
        return image
    black, white = tone_range(image)
    values = (np.nan_to_num(image.astype(np.float32), posinf=0, neginf=0) - black) * (255 / (white - black or 1))
    return np.rint(values.clip(0, 255)).astype(np.uint8)

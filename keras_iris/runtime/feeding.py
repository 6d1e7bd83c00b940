"""Pixels in and logits out, in the forms that a model's spec names. `xp` is NumPy, or stands for it in a graph."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from keras_iris.runtime.spec import PIXEL_RANGES, ModelSpec
from keras_iris.runtime.window import Window
from keras_iris.tones import standardise, tone_range

SUREST = 1e-4
"""Probabilities are kept this far from 0 and 1."""


def network_input(image: NDArray, window: Window, spec: ModelSpec) -> NDArray[np.float32]:
    if spec.colour == "rgb" and image.ndim == 3:
        pixels = np.ascontiguousarray(window.pixels(image, spec.input_size)[..., :3])
    else:
        pixels = window.grey(image, spec.input_size)
    if spec.normalisation in PIXEL_RANGES and image.dtype != np.uint8:
        black, white = tone_range(pixels)
        pixels = ((pixels - black) * (255 / (white - black or 1))).clip(0, 255)
    return normalised(pixels, spec)


def normalised(pixels: Any, spec: ModelSpec, xp: Any = np) -> Any:
    """From a square of grey levels, or of RGB ones, that run from 0 to 255 unless the spec standardises them."""
    if spec.normalisation in PIXEL_RANGES:
        low, high = PIXEL_RANGES[spec.normalisation]
        pixels = pixels * ((high - low) / 255) + low
    else:
        pixels = standardise(pixels, xp)
    return xp.stack([pixels] * 3, -1) if spec.channels == 3 and len(pixels.shape) == 2 else pixels


def as_logits(output: Any, spec: ModelSpec, xp: Any = np) -> Any:
    if spec.activation == "logits":
        return output
    probability = xp.clip(output, SUREST, 1 - SUREST)
    return xp.log(probability / (1 - probability))

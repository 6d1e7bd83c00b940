"""Results drawn over their picture, in NumPy alone, so that the desktop and a phone show the same."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.tones import to_uint8

COLOURS = {
    "iris mask": (0, 200, 120),
    "pupil": (60, 220, 255),
    "limbus": (255, 210, 0),
    "opening": (200, 130, 255),
    "point": (255, 90, 40),
}
MASK_OPACITY = 0.35
Canvas = NDArray[np.uint8]


class Drawable(Protocol):
    """What is drawn of an `Eye`."""

    @property
    def pupil(self) -> Ellipse | None: ...
    @property
    def limbus(self) -> Ellipse | None: ...
    @property
    def site(self) -> Ellipse: ...
    @property
    def iris(self) -> NDArray[np.bool_]: ...
    @property
    def mask_box(self) -> tuple[slice, slice]: ...
    @property
    def opening(self) -> NDArray[np.bool_] | None: ...


def draw_overlay(image: NDArray, eyes: Sequence[Drawable]) -> Canvas:
    """An RGB copy of the picture, with each mask tinted and each outline drawn.

    Args:
        image: the pixels in which the eyes were found.
        eyes: any number of them.
    """
    pixels = np.atleast_3d(to_uint8(image))
    canvas = np.stack([pixels[..., 0]] * 3, axis=-1) if pixels.shape[2] < 3 else pixels[..., :3].copy()
    for eye in eyes:
        tint(canvas[eye.mask_box], eye.iris[eye.mask_box], COLOURS["iris mask"])
        if eye.opening is not None:
            draw_edge(canvas, eye.opening, COLOURS["opening"])
        for name, ellipse in (("limbus", eye.limbus), ("pupil", eye.pupil)):
            if ellipse:
                draw_ellipse(canvas, ellipse, COLOURS[name], max(round(eye.site.a / 60), 1))
    return canvas


def tint(canvas: Canvas, region: NDArray[np.bool_], colour: Sequence[int]) -> None:
    for channel, level in enumerate(colour):
        tinted = np.rint(np.arange(256) * (1 - MASK_OPACITY) + level * MASK_OPACITY).astype(np.uint8)
        np.copyto(canvas[..., channel], tinted.take(canvas[..., channel]), where=region)


def draw_edge(canvas: Canvas, region: NDArray[np.bool_], colour: Sequence[int]) -> None:
    """Colour the region's outermost pixels."""
    inner = np.pad(region, 1, mode="edge")
    canvas[region & ~(inner[:-2, 1:-1] & inner[2:, 1:-1] & inner[1:-1, :-2] & inner[1:-1, 2:])] = colour


def draw_ellipse(canvas: Canvas, ellipse: Ellipse, colour: Sequence[int], width: int = 1) -> None:
    pen = np.indices((width, width)).reshape(2, -1).T - (width - 1) / 2
    x, y = np.rint(ellipse.outline(math.ceil(math.tau * ellipse.a) + 8)[:, None] + pen).astype(np.intp).T
    inside = (x >= 0) & (x < canvas.shape[1]) & (y >= 0) & (y < len(canvas))
    canvas[y[inside], x[inside]] = colour

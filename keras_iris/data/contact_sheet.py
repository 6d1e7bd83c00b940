"""One picture of many samples with their labels drawn on, to check by eye that a set was understood."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from keras_iris.boundary import Ellipse
from keras_iris.data.sample import Point, Sample
from keras_iris.drawing import COLOURS, draw_edge, draw_ellipse, draw_overlay, tint
from keras_iris.errors import InputError
from keras_iris.labels import Labels
from keras_iris.tones import to_uint8

MAX_SAMPLES = 48
_COLUMNS = 8
_TILE = 224
_CAPTION = 18
_PAPER = (24, 24, 24)


def write_contact_sheet(samples: Sequence[Sample], path: str | Path) -> None:
    """Draw up to 48 samples, evenly spread through the set. One that cannot be loaded is marked so.

    Args:
        samples: the `samples` of a dataset.
        path: the picture file to write.
    """
    if not samples:
        raise InputError(f"{path}: a contact sheet needs at least one sample")
    chosen = np.linspace(0, len(samples) - 1, min(len(samples), MAX_SAMPLES)).round().astype(int)
    columns = min(_COLUMNS, len(chosen))
    rows = -(-len(chosen) // columns)
    sheet = Image.new("RGB", (columns * _TILE, _CAPTION + rows * (_TILE + _CAPTION)), _PAPER)
    draw = ImageDraw.Draw(sheet)
    for position, (name, colour) in enumerate(COLOURS.items()):
        draw.text((4 + 54 * position, 3), name, colour)
    for position, index in enumerate(chosen):
        left, top = position % columns * _TILE, _CAPTION + position // columns * (_TILE + _CAPTION)
        try:
            image, labels = samples[index].load()
            tile = labelled_thumbnail(image, labels, samples[index].point, _TILE - 4)
            sheet.paste(tile, (left + (_TILE - tile.width) // 2, top + (_TILE - tile.height) // 2))
        except InputError:
            draw.text((left + 4, top + _TILE // 2), "cannot be loaded", "red")
        draw.text((left + 4, top + _TILE + 2), samples[index].name[-34:], "white")
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path)


def labelled_thumbnail(image: NDArray, labels: Labels, point: Point | None, side: int) -> Image.Image:
    """The picture with its labels drawn on, `side` pixels on its longer side."""
    height, width = image.shape[:2]
    scale = side / max(height, width)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))

    def resized(pixels: NDArray) -> NDArray:
        return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)

    tile = draw_overlay(resized(to_uint8(image)), [])
    regions = {name: resized(coverage) > 127 for name, coverage in labels.maps.items()}
    if (iris := regions.get("mask", regions.get("exposed_iris"))) is not None:
        tint(tile, iris, COLOURS["iris mask"])
    for name in ("opening", "limbus", "pupil"):
        if name in regions:
            draw_edge(tile, regions[name], COLOURS[name])
    if point:
        radius = max(point.tolerance, 2 / scale)
        circle = Ellipse(point.x, point.y, radius, radius, 0)
        draw_ellipse(tile, circle.placed(scale, (scale - 1) / 2, (scale - 1) / 2), COLOURS["point"])
    return Image.fromarray(tile)

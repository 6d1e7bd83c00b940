"""One picture of many samples with their labels drawn on, to check by eye that a set was understood."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from keras_iris.data.images import to_uint8
from keras_iris.data.sample import Sample
from keras_iris.drawing import COLOURS, MASK_OPACITY
from keras_iris.errors import InputError

MAX_SAMPLES = 48
_COLUMNS = 8
_TILE = 224
_CAPTION = 18
_PAPER = (24, 24, 24)


def write_contact_sheet(samples: Sequence[Sample], path: str | Path) -> None:
    """Draw up to 48 samples, evenly spread through the set. One that cannot be loaded is marked so."""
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
            tile = _tile(samples[index])
            sheet.paste(tile, (left + (_TILE - tile.width) // 2, top + (_TILE - tile.height) // 2))
        except InputError:
            draw.text((left + 4, top + _TILE // 2), "cannot be loaded", "red")
        draw.text((left + 4, top + _TILE + 2), samples[index].name[-34:], "white")
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path)


def _tile(sample: Sample) -> Image.Image:
    image, labels = sample.load()
    height, width = image.shape[:2]
    scale = (_TILE - 4) / max(height, width)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))

    def resized(pixels: np.ndarray) -> Image.Image:
        return Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR)

    tile = np.array(resized(to_uint8(image)).convert("RGB"))
    if labels.mask is not None:
        weight = np.asarray(resized(labels.mask))[..., None] * (MASK_OPACITY / 255)
        tile = np.rint(tile * (1 - weight) + weight * COLOURS["iris mask"]).astype(np.uint8)
    for name, region in (("limbus", labels.limbus), ("pupil", labels.pupil)):
        if region is not None:
            inside = (np.asarray(resized(region)) > 127).view(np.uint8)
            tile[inside > cv2.erode(inside, np.ones((3, 3), np.uint8))] = COLOURS[name]
    if point := sample.point:
        centre = (round((point.x + 0.5) * scale - 0.5), round((point.y + 0.5) * scale - 0.5))
        cv2.circle(tile, centre, max(2, round(point.tolerance * scale)), COLOURS["point"], 1, cv2.LINE_AA)
    return Image.fromarray(tile)

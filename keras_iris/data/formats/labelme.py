"""Labelme: one JSON file for each picture."""

import base64
import io
import math
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from keras_iris.boundary import fit_ellipse
from keras_iris.data.classes import plain
from keras_iris.data.formats.drawings import UNLABELLED, Drawing, settle
from keras_iris.data.formats.shapes import Oval, Polygon, Runs, Shape
from keras_iris.data.layout import Layout, Reading
from keras_iris.errors import InputError
from keras_iris.text_files import parsing, read_json

_FILES_TO_PROBE = 20


def recognises(layout: Layout) -> bool:
    for path in layout.with_suffix(".json")[:_FILES_TO_PROBE]:
        with suppress(InputError):
            if _is_labelme(read_json(path)):
                return True
    return False


def read(layout: Layout) -> Reading:
    drawings = [drawing for path in layout.with_suffix(".json") if (drawing := _drawing(path, layout))]
    return settle(drawings, layout, empty_means_no_eye=True)


def _is_labelme(content: Any) -> bool:
    return isinstance(content, dict) and "shapes" in content


def _drawing(path: Path, layout: Layout) -> Drawing | None:
    # The file's own name comes first, because imagePath goes stale when both files are renamed.
    drawing = Drawing(path, layout.find_image(path.name, path), path.stem)
    try:
        content = read_json(path)
        if not _is_labelme(content):
            return None
        with parsing(path, "Labelme JSON"):
            drawing.image = drawing.image or layout.find_image(content.get("imagePath") or path.name, path)
            if content.get("imageHeight") and content.get("imageWidth"):
                drawing.size = (int(content["imageHeight"]), int(content["imageWidth"]))
            drawing.flagged = bool((content.get("flags") or {}).get(UNLABELLED))
            drawing.shapes = [(str(shape["label"]).strip(), _shape(shape)) for shape in content["shapes"]]
    except InputError as error:
        drawing.error = str(error)
    return drawing


def _shape(shape: dict[str, Any]) -> Shape | str:
    kind = shape.get("shape_type") or "polygon"
    try:
        if kind == "polygon" and plain(str(shape["label"])).endswith("ellipse"):
            return _through(Polygon.of(shape["points"]))
        if kind == "polygon":
            return Polygon.of(shape["points"])
        if kind == "circle":
            centre, rim = np.array(shape["points"], float).tolist()
            radius = math.dist(centre, rim)
            return Oval(centre[0], centre[1], radius, radius)
        if kind == "mask":
            return _painted(shape["mask"], *np.array(shape["points"], float)[0])
    except (ValueError, OSError, Image.DecompressionBombError) as error:
        return str(error)
    return f"it is a {kind}, not a polygon, circle or mask"


def _through(polygon: Polygon) -> Oval:
    """Labelme has no ellipse, so a polygon of that name stands for the one through its corners."""
    ellipse = fit_ellipse(np.frombuffer(polygon.corners, np.float32).reshape(-1, 2).astype(float), stiffness=0)
    if ellipse is None:
        raise ValueError("no ellipse goes through its corners")
    return Oval(*astuple(ellipse))


def _painted(png: str, left: float, top: float) -> Runs:
    box = np.asarray(Image.open(io.BytesIO(base64.b64decode(png))).convert("L")) > 0
    changes = np.flatnonzero(np.diff(box.ravel(), prepend=False))
    lengths = np.diff(changes, prepend=0, append=box.size)
    return Runs(tuple(lengths.tolist()), box.shape[0], box.shape[1], int(top), int(left))

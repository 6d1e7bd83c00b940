"""COCO instance segmentation: one JSON file for many pictures, with polygons or run-length masks."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from keras_iris.data.formats.drawings import BOX, Drawing, settle
from keras_iris.data.formats.shapes import Polygon, Runs, Shape
from keras_iris.data.layout import Layout, Reading, side_of
from keras_iris.errors import InputError
from keras_iris.text_files import parsing, read_json


def recognises(layout: Layout) -> bool:
    for path in _candidates(layout):
        with suppress(InputError):
            if _is_coco(read_json(path)):
                return True
    return False


def read(layout: Layout) -> Reading:
    drawings = []
    for path in _candidates(layout):
        if _is_coco(content := read_json(path)):
            with parsing(path, "COCO JSON"):
                drawings += _drawings(content, path, layout)
    # Tools list every picture of a project, also those that nobody has reached yet.
    return settle(drawings, layout, empty_means_no_eye=False)


def _candidates(layout: Layout) -> list[Path]:
    files = layout.with_suffix(".json")
    return [path for path in files if not layout.has_image_like(path)] or files[:1]


def _is_coco(content: Any) -> bool:
    return isinstance(content, dict) and "images" in content and "annotations" in content


def _drawings(content: dict[str, Any], path: Path, layout: Layout) -> list[Drawing]:
    names = {str(category["id"]): str(category["name"]).strip() for category in content.get("categories") or []}
    drawings = {}
    for image in content["images"]:
        name = image["file_name"]
        if str(image["id"]) in drawings:
            raise InputError(f"{path}: more than one image has the id {image['id']}")
        size = (int(image["height"]), int(image["width"])) if image.get("height") and image.get("width") else None
        drawings[str(image["id"])] = Drawing(
            path, layout.find_image(name, path), name, size, split=side_of([path.stem])
        )
    for annotation in content["annotations"]:
        image_id, category = str(annotation["image_id"]), str(annotation["category_id"])
        if image_id not in drawings:
            raise InputError(f"{path}: an annotation belongs to image {image_id}, which is not among its images")
        shapes = _shapes(annotation.get("segmentation"))
        drawings[image_id].shapes += [(names.get(category, category), shape) for shape in shapes]
    return list(drawings.values())


def _shapes(segmentation: Any) -> list[Shape | str]:
    if not segmentation:
        return [BOX]
    try:
        if isinstance(segmentation, dict):
            counts, (height, width) = segmentation["counts"], segmentation["size"]
            lengths = _unpack(counts) if isinstance(counts, str) else map(int, counts)
            return [Runs(tuple(lengths), int(height), int(width), by_column=True)]
        parts = segmentation if isinstance(segmentation[0], list) else [segmentation]
        return [Polygon.of(part) for part in parts]
    except ValueError as error:
        return [str(error)]


def _unpack(text: str) -> list[int]:
    """Five bits to a character, lowest first, signed; from the fourth on, a run is relative to the last of its kind."""
    lengths: list[int] = []
    value = shift = 0
    for character in text:
        bits = ord(character) - 48
        value |= (bits & 0x1F) << shift
        shift += 5
        if not bits & 0x20:
            value -= (1 << shift) if bits & 0x10 else 0
            lengths.append(value + (lengths[-2] if len(lengths) > 2 else 0))
            value = shift = 0
    return lengths

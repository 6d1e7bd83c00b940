"""YOLO segmentation: a text file for each picture, with a class number and a polygon on each line."""

import re
from contextlib import suppress
from pathlib import Path

import yaml

from keras_iris.data.formats.drawings import BOX, Drawing, settle
from keras_iris.data.formats.shapes import Polygon, Shape
from keras_iris.data.layout import Layout, Reading
from keras_iris.errors import InputError
from keras_iris.text_files import parsing, read_text

_NAME_LISTS = ("classes.txt", "obj.names")
_FILES_TO_PROBE = 20
_OVERSHOOT = 0.5
"""Tools let corners stray beyond the frame, but not as far as coordinates in pixels would."""


def recognises(layout: Layout) -> bool:
    for path in [path for path in layout.with_suffix(".txt") if layout.has_image_like(path)][:_FILES_TO_PROBE]:
        if "labels" in map(str.lower, layout.folders(path)):
            return True
        with suppress(InputError):
            if re.match(r"\s*\d+(\s+[01]\.\d+){4}", read_text(path)):
                return True
    return False


def read(layout: Layout) -> Reading:
    names = _class_names(layout)
    drawings = [
        _drawing(path, names, layout)
        for path in layout.with_suffix(".txt")
        if path.name not in _NAME_LISTS
        and (layout.has_image_like(path) or "labels" in map(str.lower, layout.folders(path)))
    ]
    return settle(drawings, layout, empty_means_no_eye=True)


def _drawing(path: Path, names: dict[str, str], layout: Layout) -> Drawing:
    drawing = Drawing(path, layout.find_image(path.name, path), path.stem)
    try:
        for number, line in enumerate(read_text(path).splitlines(), 1):
            if words := line.partition("#")[0].split():
                index, *coordinates = _numbers(words, f"{path}, line {number}")
                key = f"{index:g}"
                name = key if layout.description.role_of(key) else names.get(key, key)
                drawing.shapes.append((name, _shape(coordinates)))
    except InputError as error:
        drawing.error = str(error)
    return drawing


def _numbers(words: list[str], where: str) -> list[float]:
    try:
        numbers = [float(word) for word in words]
    except ValueError as error:
        raise InputError(f"{where}: needs numbers with decimal points and spaces between: {error}") from error
    if not numbers[0].is_integer():
        raise InputError(f"{where}: must start with a class number, not {words[0]}")
    return numbers


def _shape(coordinates: list[float]) -> Shape | str:
    if len(coordinates) == 4:
        return BOX
    if any(not -_OVERSHOOT <= value <= 1 + _OVERSHOOT for value in coordinates):
        return "its coordinates must be shares of the width and height, from 0 to 1"
    try:
        return Polygon.of(coordinates, relative=True)
    except ValueError as error:
        return str(error)


def _class_names(layout: Layout) -> dict[str, str]:
    """Names by class number, from any data.yaml, classes.txt or obj.names."""
    lists = {path: _names_in_yaml(path) for path in layout.with_suffix(".yaml", ".yml")}
    for path in layout.with_suffix(".txt", ".names"):
        if path.name in _NAME_LISTS:
            lines = [line.strip() for line in read_text(path).splitlines() if line.strip()]
            lists[path] = {str(index): name for index, name in enumerate(lines)}
    names: dict[str, str] = {}
    for path, listed in lists.items():
        for key, name in listed.items():
            if names.setdefault(key, name) != name and not layout.description.role_of(key):
                raise InputError(
                    f'{path}: calls class {key} "{name}", but another list calls it "{names[key]}"; '
                    f"give the meaning of {key} under [classes] in a description"
                )
    return names


def _names_in_yaml(path: Path) -> dict[str, str]:
    with parsing(path, "YAML"):
        try:
            content = yaml.safe_load(path.read_bytes())
        except yaml.YAMLError as error:
            raise ValueError(" ".join(str(error).split())) from error
        names = (content.get("names") if isinstance(content, dict) else None) or []
        if not isinstance(names, dict | list):
            raise ValueError("names must be a list, or a name for each number")
        names = names if isinstance(names, dict) else dict(enumerate(names))
        if any(isinstance(name, dict | list) for name in names.values()):
            raise ValueError("each of its names must be plain text")
        return {str(key): str(name) for key, name in names.items()}

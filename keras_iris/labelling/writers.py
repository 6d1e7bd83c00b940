"""Sketches as Labelme and CVAT read them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
from numpy.typing import ArrayLike

from keras_iris.boundary import Ellipse
from keras_iris.data.formats.drawings import UNLABELLED
from keras_iris.files import write_json, written_whole
from keras_iris.labelling.sketches import Sketch

ROUND_ENOUGH, ELLIPSE_CORNERS = 0.97, 8


def write_labelme(picture: Path, shape: tuple[int, ...], sketches: Sequence[Sketch]) -> None:
    def entry(label: str, kind: str, points: ArrayLike, number: int) -> dict[str, Any]:
        note = f"model-labelled, confidence {sketches[number].confidence:.2f}"
        rounded = np.asarray(points).round(2).tolist()
        return {
            "label": label,
            "points": rounded,
            "group_id": number,
            "description": note,
            "shape_type": kind,
            "flags": {},
        }

    def outline(name: str, ellipse: Ellipse, number: int) -> dict[str, Any]:
        if ellipse.b >= ROUND_ENOUGH * ellipse.a:
            return entry(name, "circle", [[ellipse.cx, ellipse.cy], [ellipse.cx + ellipse.radius, ellipse.cy]], number)
        # Labelme has no ellipse. By this name, the reader fits one through the corners.
        return entry(f"{name} ellipse", "polygon", ellipse.outline(ELLIPSE_CORNERS), number)

    shapes = []
    for number, sketch in enumerate(sketches):
        shapes += [] if sketch.opening is None else [entry("opening", "polygon", sketch.opening, number)]
        shapes += [outline("limbus", sketch.limbus, number), outline("pupil", sketch.pupil, number)]
    flags = {"model-labelled": True, UNLABELLED: not shapes}
    content: dict[str, Any] = {"version": "5.0.0", "flags": flags, "shapes": shapes}
    content |= {"imagePath": picture.name, "imageData": None, "imageHeight": shape[0], "imageWidth": shape[1]}
    write_json(picture.with_suffix(".json"), content)


class CvatFile:
    """CVAT for images 1.1."""

    def __init__(self) -> None:
        self._root = Element("annotations")
        SubElement(self._root, "version").text = "1.1"
        task = SubElement(SubElement(self._root, "meta"), "task")
        SubElement(task, "name").text = "model-labelled by keras-iris"
        labels = SubElement(task, "labels")
        for name in ("opening", "limbus", "pupil", UNLABELLED):
            SubElement(SubElement(labels, "label"), "name").text = name

    def add(self, name: str, shape: tuple[int, ...], sketches: Sequence[Sketch]) -> None:
        number = len(self._root) - 2
        image = SubElement(self._root, "image", id=str(number), name=name, width=str(shape[1]), height=str(shape[0]))
        common = {"source": "auto", "occluded": "0", "z_order": "0"}
        for sketch in sketches:
            if sketch.opening is not None:
                points = ";".join(f"{x:.2f},{y:.2f}" for x, y in sketch.opening)
                SubElement(image, "polygon", common, label="opening", points=points)
            for label, oval in (("limbus", sketch.limbus), ("pupil", sketch.pupil)):
                numbers = {"cx": oval.cx, "cy": oval.cy, "rx": oval.a, "ry": oval.b, "rotation": oval.angle}
                SubElement(
                    image, "ellipse", common | {key: f"{value:.2f}" for key, value in numbers.items()}, label=label
                )
        if not sketches:
            SubElement(image, "tag", label=UNLABELLED, source="auto")

    def write(self, path: Path) -> None:
        indent(self._root)
        with written_whole(path) as partial:
            ElementTree(self._root).write(partial, "utf-8", xml_declaration=True)

"""CVAT for images 1.1: one XML file for many pictures."""

from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element

from keras_iris.data.formats.drawings import UNLABELLED, Drawing, settle
from keras_iris.data.formats.shapes import Oval, Polygon, Runs, Shape
from keras_iris.data.layout import Layout, Reading, side_of
from keras_iris.errors import InputError
from keras_iris.text_files import parsing, read_xml


def recognises(layout: Layout) -> bool:
    for path in layout.with_suffix(".xml"):
        with suppress(InputError):
            if read_xml(path).tag == "annotations":
                return True
    return False


def read(layout: Layout) -> Reading:
    drawings = []
    for path in layout.with_suffix(".xml"):
        root = read_xml(path)
        if root.tag != "annotations":
            continue
        if root.find("image") is None:
            raise InputError(f'{path}: has no <image>; export it from CVAT as "CVAT for images 1.1"')
        with parsing(path, "CVAT XML"):
            drawings += [_drawing(image, path, layout) for image in root.findall("image")]
    # CVAT lists every picture of a task, also those that nobody has reached yet.
    return settle(drawings, layout, empty_means_no_eye=False)


def _drawing(image: Element, path: Path, layout: Layout) -> Drawing:
    name, subset = image.attrib["name"], image.get("subset", "")
    return Drawing(
        path,
        layout.find_image(f"{subset}/{name}" if subset else name, path),
        name,
        (int(image.attrib["height"]), int(image.attrib["width"])),
        [(shape.attrib["label"].strip(), _shape(shape)) for shape in image if shape.tag != "tag"],
        side_of([subset]),
        flagged=any(tag.get("label") == UNLABELLED for tag in image.findall("tag")),
    )


def _shape(element: Element) -> Shape | str:
    values = element.attrib
    try:
        if element.tag == "polygon":
            pairs = [pair.split(",") for pair in values["points"].split(";") if pair.strip()]
            return Polygon.of([(float(x), float(y)) for x, y in pairs])
        if element.tag == "ellipse":
            cx, cy, rx, ry = (float(values[key]) for key in ("cx", "cy", "rx", "ry"))
            return Oval(cx, cy, rx, ry, float(values.get("rotation", 0)))
        if element.tag == "mask":
            height, width, top, left = (int(values[key]) for key in ("height", "width", "top", "left"))
            return Runs(tuple(map(int, values["rle"].split(","))), height, width, top, left)
    except ValueError as error:
        return str(error)
    return f"it is a <{element.tag}>, not a polygon, ellipse or mask"

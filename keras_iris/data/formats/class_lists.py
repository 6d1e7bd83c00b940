"""The lists in which labelling tools name the values or colours of their class maps."""

import csv
from pathlib import Path

from keras_iris.data.layout import Layout
from keras_iris.text_files import parsing, read_text

LABELME_IGNORE = "255"


def class_names(layout: Layout) -> dict[str, str]:
    """Each class's name, by its value or its "#rrggbb" colour."""
    names: dict[str, str] = {}
    for path in layout.with_suffix(".txt", ".csv"):
        if reader := _READERS.get(path.name):
            with parsing(path, "class-list text"):
                names |= reader(_lines(path))
    return names


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).splitlines() if line.strip() and line[0] != "#"]


def _cvat(lines: list[str]) -> dict[str, str]:
    fields = (line.split(":") for line in lines)
    return {"#" + bytes(map(int, colour.split(","))).hex(): name for name, colour, *_ in fields}


def _labelme(lines: list[str]) -> dict[str, str]:
    names = (name for name in lines if name != "__ignore__")
    return {LABELME_IGNORE: "ignore"} | {str(value): name for value, name in enumerate(names)}


def _roboflow(lines: list[str]) -> dict[str, str]:
    rows = csv.reader(lines, skipinitialspace=True)
    return {row[0]: row[1] for row in rows if row[0].isdecimal()}


_READERS = {"labelmap.txt": _cvat, "class_names.txt": _labelme, "_classes.csv": _roboflow}

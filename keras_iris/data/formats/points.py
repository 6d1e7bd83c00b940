"""points.csv: a place for each picture that the pupil's centre must come near."""

import csv
import math
import re
from pathlib import Path

from keras_iris.data.classes import plain
from keras_iris.data.images import IMAGE_SUFFIXES
from keras_iris.data.layout import Layout
from keras_iris.data.sample import Point
from keras_iris.errors import InputError
from keras_iris.text_files import parsing, read_text

_COLUMNS = ("image", "pupil_x", "pupil_y", "tolerance")
_HEADER = re.compile(r"pupil[_ -]?x\W*?([,;\t|])|([,;\t|])\W*pupil[_ -]?x", re.IGNORECASE)


def read_points(path: Path) -> dict[str, Point]:
    """The points in a file, by the picture's name as written there."""
    lines = read_text(path).splitlines(keepends=True)
    start, match = next(((i, m) for i, line in enumerate(lines) if (m := _HEADER.search(line))), (0, None))
    if match is None:
        raise InputError(f"{path}: no line has the column names {','.join(_COLUMNS)}")
    rows = csv.reader(lines[start:], delimiter=match[1] or match[2], skipinitialspace=True)
    points: dict[str, Point] = {}
    with parsing(path, "CSV"):
        header = [plain(cell) for cell in next(rows)]
        for column in _COLUMNS:
            if header.count(plain(column)) != 1:
                raise InputError(f"{path}: needs exactly one column called {column}")
        for row in rows:
            if not any(cell.strip() for cell in row) or [plain(cell) for cell in row] == header:
                continue
            where = f"{path}, line {start + rows.line_num}"
            if any(cell.strip() for cell in row[len(header) :]):
                raise InputError(f"{where}: has {len(row)} values for {len(header)} columns")
            cells = dict(zip(header, row, strict=False))
            name = cells.get("image", "").strip()
            if not name:
                raise InputError(f"{where}: names no image")
            point = Point(*(_number(cells.get(plain(column), ""), column, where) for column in _COLUMNS[1:]))
            if points.setdefault(name, point) != point:
                raise InputError(f"{where}: {name} already has another point")
    if not points:
        raise InputError(f"{path}: has no rows below its column names")
    return points


def find_points(layout: Layout) -> tuple[dict[Path, Point], list[str]]:
    """The point of each picture that has one, and notes on rows that belong to none."""
    found = {}
    notes = []
    for path in layout.with_suffix(".csv"):
        if path.name.lower() != "points.csv":
            continue
        strays = []
        for name, point in read_points(path).items():
            if image := layout.find_image(name if Path(name).suffix.lower() in IMAGE_SUFFIXES else f"{name}.*", path):
                found[image] = point
            else:
                strays.append(name)
        if strays and not found:
            raise InputError(f"{path}: none of its rows names an image of the set; the first is {strays[0]!r}")
        if strays:
            notes.append(f"Rows of {path} that match no image are left out: {len(strays)}, such as {strays[0]}.")
    return found, notes


def _number(cell: str, column: str, where: str) -> float:
    text = cell.strip()
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise InputError(f"{where}: the comma in {column} {text} may mark decimals or thousands; write it without one")
    try:
        value = float(text.replace(",", "" if re.fullmatch(r"-?\d{1,3}(,\d{3})+\.\d*", text) else "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or (column == "tolerance" and value <= 0):
        raise InputError(f"{where}: {column} must be a {'positive ' * (column == 'tolerance')}number, not {text!r}")
    return value

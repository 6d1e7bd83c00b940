"""An eye as one flat row of a table."""

from typing import Any

from keras_iris.boundary import Ellipse
from keras_iris.measures.millimetres import IRIS_MM, pupil_millimetres

Row = dict[str, Any]
MAIN_COLUMNS = (
    *("pupil_x", "pupil_y", "pupil_radius", "iris_x", "iris_y", "iris_radius"),
    *("pupil_to_iris", "visible_share", "confidence"),
)
MORE_COLUMNS = ("openness", "pupil_mm", "pupil_a", "pupil_b", "pupil_angle", "iris_a", "iris_b", "iris_angle")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def eye_row(eye: dict[str, Any], iris_mm: float = IRIS_MM, scale: float = 1) -> Row:
    """From an eye as results.jsonl has it. `scale` takes it back to a picture that was shrunk by that much."""
    row = {name: eye[name] for name in ("confidence", "openness", "visible_share")}
    shift = (scale - 1) / 2
    pupil, limbus = (eye[part] and Ellipse(**eye[part]).placed(scale, shift, shift) for part in ("pupil", "limbus"))
    for part, shape in (("pupil", pupil), ("iris", limbus)):
        if shape:
            numbers = {
                "x": shape.cx,
                "y": shape.cy,
                "radius": shape.radius,
                "a": shape.a,
                "b": shape.b,
                "angle": shape.angle,
            }
            row |= {f"{part}_{name}": round(number, 4) for name, number in numbers.items()}
    if pupil and limbus:
        row["pupil_to_iris"] = round(pupil.radius / limbus.radius, 4)
        row["pupil_mm"] = round(pupil_millimetres(pupil, limbus, iris_mm), 4)
    return row


def as_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(FORMULA_STARTS) else text

"""Results as flat rows: in CSV files, and as a DataFrame."""

import contextlib
import csv
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from keras_iris.batch.journal import RESULTS, Line
from keras_iris.errors import InputError
from keras_iris.files import written_whole
from keras_iris.measures.rows import MAIN_COLUMNS, MORE_COLUMNS, Row, as_cell, eye_row
from keras_iris.runtime import Eye

PICTURE_COLUMNS = ("source", "eye", *MAIN_COLUMNS, *MORE_COLUMNS, "error")
VIDEO_COLUMNS = ("frame", "time", *MAIN_COLUMNS, "blink", "eye", "state", *MORE_COLUMNS)
BLINK_COLUMNS = ("eye", "blink", "first_frame", "last_frame", "start", "end", "duration")


def picture_rows(line: Line, iris_mm: float) -> list[Row]:
    """One for each eye, or one that holds only the name and any error."""
    texts = {key: as_cell(line[key]) for key in ("source", "error") if key in line}
    return [{**texts, "eye": number, **eye_row(eye, iris_mm)} for number, eye in enumerate(line["eyes"])] or [texts]


@contextlib.contextmanager
def table_writer(path: Path | None, columns: Sequence[str]) -> Iterator[Callable[[Iterable[Row]], None]]:
    """With no path, the rows go nowhere."""
    if path is None:
        yield lambda rows: None
        return
    with written_whole(path) as partial, partial.open("w", newline="", encoding="utf-8", errors="replace") as file:
        table = csv.DictWriter(file, columns)
        table.writeheader()
        yield table.writerows


def to_dataframe(results: str | Path | Iterable[Eye | None]) -> Any:
    """Results as a pandas DataFrame, with a row for each eye and for each miss. It needs pandas.

    Args:
        results: a folder that `segment` wrote; or eyes, as `track` and `segment_all` give them.

    Example:
        >>> to_dataframe(Segmenter().track("clip.mp4")).pupil_mm.plot()
    """
    import pandas

    if not isinstance(results, str | os.PathLike):
        rows = [eye_row(eye.to_json()) if eye else {} for eye in results]
        return pandas.DataFrame(rows, columns=[*MAIN_COLUMNS, *MORE_COLUMNS], dtype=float)
    folder = Path(results)
    if not (folder / RESULTS).is_file():
        raise InputError(f"{folder}: holds no {RESULTS}. Give the folder that segment wrote.")
    tables = [pandas.read_csv(path, dtype={"source": str}) for path in folder.glob("results.csv")]
    for path in sorted(folder.glob("videos/**/[!.]*.csv")):
        tables.append(
            pandas.read_csv(path).assign(source=path.relative_to(folder / "videos").with_suffix("").as_posix())
        )
    return pandas.concat(tables, ignore_index=True) if tables else pandas.DataFrame(columns=VIDEO_COLUMNS)

"""From a video's lines to its table, its table of blinks and its plot. Only four numbers a row are held in memory."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from keras_iris.batch.journal import read_lines
from keras_iris.batch.plot import Panel, write_plot
from keras_iris.batch.tables import BLINK_COLUMNS, VIDEO_COLUMNS, table_writer
from keras_iris.measures import find_blinks
from keras_iris.measures.rows import Row, eye_row
from keras_iris.runtime.tracker import lid_gap

NO_EYE_YET = [{"eye": 0, "state": "lost", "openness": None}]


class _Trace:
    def __init__(self, numbers: array) -> None:
        self.frames, self.times, gaps, self.radii = np.frombuffer(numbers).reshape(-1, 4).T
        self.blinks = find_blinks(gaps)
        self.knows_lids = bool(np.isfinite(gaps).any())
        self.blink_numbers = np.zeros(len(gaps), np.int32)
        for number, blink in enumerate(self.blinks, 1):
            self.blink_numbers[blink.start : blink.stop] = number

    def span(self, blink: range) -> tuple[float, float]:
        """From its first frame to the next after it."""
        return float(self.times[blink.start]), float(self.times[min(blink.stop, len(self.times) - 1)])


def write_traces(lines: Path, out: Path, name: str, iris_mm: float) -> None:
    numbers: dict[int, array] = defaultdict(lambda: array("d"))
    for row in _rows(lines, iris_mm):
        gap = lid_gap(row["state"], row["openness"])
        numbers[row["eye"]].extend((row["frame"], row["time"], gap, row.get("pupil_radius", math.nan)))
    if not numbers:
        return
    traces = {eye: _Trace(values) for eye, values in sorted(numbers.items())}
    blink_numbers = {eye: iter(trace.blink_numbers) for eye, trace in traces.items() if trace.knows_lids}
    with table_writer(out / "videos" / f"{name}.csv", VIDEO_COLUMNS) as write:
        write(row | {"blink": next(blink_numbers.get(row["eye"], iter(())), None)} for row in _rows(lines, iris_mm))
    if blink_numbers:
        with table_writer(out / "blinks" / f"{name}.csv", BLINK_COLUMNS) as write:
            write(row for eye, trace in traces.items() for row in _blink_rows(eye, trace))
    write_plot(out / "videos" / f"{name}.png", [_panel(eye, trace) for eye, trace in traces.items()])


def _rows(lines: Path, iris_mm: float) -> Iterator[Row]:
    for line in read_lines(lines):
        if "frame" in line:
            eyes = {eye["eye"]: eye_row(eye, iris_mm) for eye in line["eyes"]}
            for state in line["states"] or NO_EYE_YET:
                unmeasured = {"visible_share": 0} if state["state"] == "shut" else {}
                yield {"frame": line["frame"], "time": line["time"], **state, **eyes.get(state["eye"], unmeasured)}


def _blink_rows(eye: int, trace: _Trace) -> Iterator[Row]:
    for number, blink in enumerate(trace.blinks, 1):
        (start, end), frames = trace.span(blink), (int(trace.frames[blink[0]]), int(trace.frames[blink[-1]]))
        yield dict(zip(BLINK_COLUMNS, (eye, number, *frames, start, end, round(end - start, 6)), strict=True))


def _panel(eye: int, trace: _Trace) -> Panel:
    blinks = f"Blinks, shaded: {len(trace.blinks)}" if trace.knows_lids else "Blinks are not known"
    radii, spans = np.where(trace.blink_numbers, np.nan, trace.radii), list(map(trace.span, trace.blinks))
    return Panel(f"Eye {eye}: the pupil's radius in pixels. {blinks}", trace.times, radii, spans)

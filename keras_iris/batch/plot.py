"""A video's plot. Matplotlib takes as long to start as a minute of video does to track, so Pillow draws it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from keras_iris.files import written_whole

WIDTH, HEIGHT = 2000, 600
LEFT, RIGHT, TOP, BOTTOM = 130, WIDTH - 50, 70, HEIGHT - 100
"""Of one panel and of its frame. It is drawn at twice its size, to smooth the line."""
LINE, SHADE, GRID = "#1f77b4", "#ffd9b7", "#e4e4e4"


@dataclass(frozen=True)
class Panel:
    title: str
    times: NDArray
    values: NDArray
    """NaN breaks the line."""
    shaded: Sequence[tuple[float, float]]


def write_plot(path: Path, panels: Sequence[Panel]) -> None:
    """One above another, on one axis of time."""
    end = max(float(panel.times[-1]) for panel in panels) or 1.0
    sheet = Image.new("RGB", (WIDTH, HEIGHT * len(panels)))
    for place, panel in enumerate(panels):
        sheet.paste(_drawn(panel, end), (0, HEIGHT * place))
    with written_whole(path) as partial:
        sheet.reduce(2).save(partial, compress_level=1)


def _drawn(panel: Panel, end: float) -> Image.Image:
    picture = Image.new("RGB", (WIDTH, HEIGHT), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(26)
    known = panel.values[np.isfinite(panel.values)]
    low, high = (float(known.min()) - 0.5, float(known.max()) + 0.5) if len(known) else (0.0, 1.0)
    across, down = ((0, end), (LEFT, RIGHT)), ((low, high), (BOTTOM, TOP))
    for start, stop in np.interp(np.reshape(panel.shaded, (-1, 2)), *across).tolist():
        pen.rectangle((start, TOP, stop, BOTTOM), SHADE)
    for tick in _ticks(0, end, 10):
        pen.text((float(np.interp(tick, *across)), BOTTOM + 12), f"{tick:g}", "black", font, "mt")
    for tick in _ticks(low, high, 6):
        y = float(np.interp(tick, *down))
        pen.line((LEFT, y, RIGHT, y), GRID, 2)
        pen.text((LEFT - 14, y), f"{tick:g}", "black", font, "rm")
    times, values = _thinned(panel.times, panel.values)
    points = np.stack([np.interp(times, *across), np.interp(values, *down)], axis=1)
    for first, last in np.flatnonzero(np.diff(np.isfinite(values), prepend=False, append=False)).reshape(-1, 2):
        pen.line(points[first:last].ravel().tolist(), LINE, 3)
    pen.rectangle((LEFT, TOP, RIGHT, BOTTOM), outline="black", width=2)
    pen.text((LEFT, TOP - 18), panel.title, "black", font, "ls")
    pen.text(((LEFT + RIGHT) / 2, BOTTOM + 54), "time (s)", "black", font, "mt")
    return picture


def _ticks(low: float, high: float, most: int) -> list[float]:
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * most >= high - low)
    return [step * index for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _thinned(times: NDArray, values: NDArray) -> tuple[NDArray, NDArray]:
    """The least and the greatest of each stretch, which draw the same line as all of them."""
    starts = np.arange(0, len(times), math.ceil(len(times) / WIDTH))
    ends = [end.reduceat(values, starts) for end in (np.fmin, np.fmax)]
    return times[starts].repeat(2), np.stack(ends, axis=1).ravel()

"""report.html: one page with everything inside it."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from keras_iris.drawing import draw_overlay
from keras_iris.files import written_whole
from keras_iris.runtime.spec import MAPS
from keras_iris.validation.comparison import Pair, gathered, paired
from keras_iris.validation.finders import Finder

WORST_SHOWN, THUMBNAIL = 6, (300, 300)


@dataclass(frozen=True)
class TrainingStory:
    """What the float model's run has to show. Either picture may be absent."""

    curves: Path
    picture: Path
    figures: dict[str, Any] | None
    sentences: list[str]


def write_report(
    path: Path,
    figures: dict[str, Any],
    focus: int,
    pairs: Sequence[Pair],
    finders: Sequence[Finder],
    story: TrainingStory | None,
    images: bool,
) -> None:
    """The page looks into the model numbered `focus`. `pairs` and `finders` (float, then converted) are its own."""
    precision = figures["models"][focus]["precision"]
    compared = [(agreement, pair) for pair in pairs if (agreement := pair.worst_agreement) is not None]
    worst = [
        {"name": pair.case.sample.name, "agreement": agreement, "overlays": _overlays(pair, finders) if images else []}
        for agreement, pair in sorted(compared, key=lambda entry: entry[0])[:WORST_SHOWN]
    ]
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined
    )
    page = pages.get_template("report.html").render(
        **figures,
        focus=precision,
        worst=worst,
        has_images=images and bool(worst),
        cumulative=_cumulative_curve(pairs, precision),
        curves=story and _embedded(story.curves),
        story=story.sentences if story else [],
        story_picture=story and images and _embedded(story.picture),
    )
    with written_whole(path) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")


def _overlays(pair: Pair, finders: Sequence[Finder]) -> list[str]:
    image = pair.case.sample.load()[0]
    return [_thumbnail(draw_overlay(image, next(finder(image))[1])) for finder in finders]


def _thumbnail(pixels: NDArray[np.uint8]) -> str:
    picture, content = Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail(THUMBNAIL)
    picture.save(content, "jpeg", quality=88)
    return _data_url(content.getvalue(), "jpeg")


def _cumulative_curve(pairs: Sequence[Pair], precision: str) -> str:
    figure, content = Figure(figsize=(9, 3.2), layout="constrained"), io.BytesIO()
    axes = figure.subplots()
    for index, region in enumerate(MAPS):
        for values, name, style in zip(paired(pairs, f"{region}_iou"), ("float", precision), ("-", ":"), strict=True):
            if values.size:
                axes.ecdf(values, complementary=True, color=f"C{index}", linestyle=style, label=f"{region}, {name}")
    if not axes.lines:
        for region, overlaps in (gathered([pair.agreement for pair in pairs]) or {"nothing": np.zeros(1)}).items():
            axes.ecdf(overlaps, complementary=True, label=f"{region}, against float")
    axes.set(xlabel="IoU", ylabel="share of pictures at or above", xlim=(0.5, 1))
    axes.legend(loc="lower left")
    figure.savefig(content, format="png", dpi=100)
    return _data_url(content.getvalue(), "png")


def _embedded(path: Path) -> str | None:
    return _data_url(path.read_bytes(), "png") if path.exists() else None


def _data_url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"

"""report.html: one page with everything inside it."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from keras_iris.drawing import draw_overlay
from keras_iris.evaluation.scoring import find_eyes
from keras_iris.files import written_whole
from keras_iris.runtime import Segmenter
from keras_iris.runtime.model_file import ALL_OUTPUTS
from keras_iris.runtime.network import Network
from keras_iris.validation.comparison import Pair, paired

WORST_SHOWN, THUMBNAIL = 6, (300, 300)


def write_report(
    path: Path,
    figures: dict[str, Any],
    pairs: Sequence[Pair],
    networks: Sequence[Network],
    curves: Path | None,
    images: bool,
) -> None:
    """`pairs` and `networks` (float, then quantised) are those of the model that the page looks into."""
    compared = sorted((pair for pair in pairs if pair.agreement is not None), key=lambda pair: pair.agreement or 0)
    worst = [
        {"name": pair.sample.name, "agreement": pair.agreement, "overlays": _overlays(pair, networks) if images else []}
        for pair in compared[:WORST_SHOWN]
    ]
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined
    )
    page = pages.get_template("report.html").render(
        **figures,
        focus=networks[1].spec.precision,
        worst=worst,
        has_images=images and bool(worst),
        cumulative=_cumulative_curve(pairs, networks[1].spec.precision),
        curves=_data_url(curves.read_bytes(), "png") if curves else None,
    )
    with written_whole(path) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")


def _overlays(pair: Pair, networks: Sequence[Network]) -> list[str]:
    image, labels = pair.sample.load()
    return [_thumbnail(draw_overlay(image, find_eyes(Segmenter(network), image, labels))) for network in networks]


def _thumbnail(pixels: NDArray[np.uint8]) -> str:
    picture, content = Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail(THUMBNAIL)
    picture.save(content, "jpeg", quality=88)
    return _data_url(content.getvalue(), "jpeg")


def _cumulative_curve(pairs: Sequence[Pair], precision: str) -> str:
    figure, content = Figure(figsize=(9, 3.2), layout="constrained"), io.BytesIO()
    axes = figure.subplots()
    for index, region in enumerate(ALL_OUTPUTS):
        for values, name, style in zip(paired(pairs, f"{region}_iou"), ("float", precision), ("-", ":"), strict=True):
            if values.size:
                axes.ecdf(values, complementary=True, color=f"C{index}", linestyle=style, label=f"{region}, {name}")
    if not axes.lines:
        axes.ecdf(
            [p.agreement for p in pairs if p.agreement is not None] or [0],
            complementary=True,
            label="mask, against float",
        )
    axes.set(xlabel="IoU", ylabel="share of images at or above", xlim=(0.5, 1))
    axes.legend(loc="lower left")
    figure.savefig(content, format="png", dpi=100)
    return _data_url(content.getvalue(), "png")


def _data_url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"

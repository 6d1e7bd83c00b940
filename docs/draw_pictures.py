"""Draws the manual's pictures, all of rendered eyes. Run `make web-check` first, for the browser's screenshot."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from nbclient import NotebookClient
from nbformat import read
from PIL import Image, ImageDraw, ImageFont

from keras_iris import Segmenter, matching
from keras_iris.drawing import COLOURS, draw_ellipse, tint
from keras_iris.matching.picture import draw_comparison
from keras_iris.measures import unwrap
from keras_iris.renderer.identities import render_identity

DOCS = Path(__file__).resolve().parent
OUT, FONT = DOCS / "pictures", ImageFont.load_default(20)
IDENTITY, SIZE = 1, 640


def write(pen, place, text, anchor="la"):
    pen.text(place, text, "white", FONT, anchor, stroke_width=2, stroke_fill="black")


def terms(image, eye):
    picture = Image.fromarray(image).convert("RGB")
    pen, limbus = ImageDraw.Draw(picture), eye.limbus
    x, y, radius = limbus.cx, limbus.cy, limbus.a
    lid = np.flatnonzero(eye.opening[:, round(x)])[0]
    parts = {
        "pupil": ((eye.pupil.cx, eye.pupil.cy), (x - 0.7 * radius, y + 1.17 * radius)),
        "iris": ((x + 0.1 * radius, y + 0.65 * radius), (x, y + 1.17 * radius)),
        "limbus": ((x + 0.92 * radius, y + 0.38 * radius), (x + 1.1 * radius, y + 1.17 * radius)),
        "sclera": ((x - 1.3 * radius, y + 0.1 * radius), (x - 1.45 * radius, y + 1.17 * radius)),
        "lid and lashes": ((x, lid - 4), (x - 0.9 * radius, y - 1.17 * radius)),
    }
    for name, (place, caption) in parts.items():
        pen.line([place, caption], COLOURS["limbus"], 2)
        pen.circle(place, 4, COLOURS["limbus"])
        write(pen, caption, name, "mm")
    return picture


def outputs(image, eye):
    panels = []
    for name in ("pupil and limbus", "mask", "exposed_iris", "opening"):
        canvas = np.dstack([image] * 3)
        if " " in name:
            for part in ("pupil", "limbus"):
                draw_ellipse(canvas, getattr(eye, part), COLOURS[part], 3)
        else:
            tint(canvas, getattr(eye, name), COLOURS["opening" if name == "opening" else "iris mask"])
        panel = Image.fromarray(canvas).reduce(2)
        write(ImageDraw.Draw(panel), (8, 6), name)
        panels.append(np.asarray(panel))
    return Image.fromarray(np.hstack(panels))


def main():
    OUT.mkdir(exist_ok=True)
    images = [render_identity(0, IDENTITY, shot, SIZE)[0] for shot in range(2)]
    pairs = [(image, Segmenter(opening=True).segment(image)) for image in images]
    strips = [unwrap(*pair) for pair in pairs]
    comparison = matching.compare(*(matching.encode(*pair) for pair in pairs))
    pictures = {
        "terms": terms(*pairs[0]),
        "outputs": outputs(*pairs[0]),
        "polar": Image.fromarray(np.vstack([strips[0].strip, 255 * strips[0].mask]).astype(np.uint8)),
        "match": Image.fromarray(draw_comparison(*strips, comparison)),
        "browser": Image.open(DOCS.parent / "build/web-check/desktop-opening.png").convert("RGB").reduce(2),
    }
    for name, picture in pictures.items():
        picture.save(OUT / f"{name}.jpg", quality=82)
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(read(DOCS / "pupil-trace.ipynb", 4), resources={"metadata": {"path": folder}}).execute()
        shutil.copy(Path(folder, "traces/videos/clip.png"), OUT / "trace.png")


if __name__ == "__main__":
    main()

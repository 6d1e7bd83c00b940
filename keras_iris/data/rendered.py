"""Rendered eyes as samples, and as a dataset on disk."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from keras_iris.data.sample import Sample
from keras_iris.errors import InputError
from keras_iris.files import claim_folder, written_whole
from keras_iris.labels import Labels
from keras_iris.parallel import on_all_cores
from keras_iris.progress import SILENT, Progress
from keras_iris.renderer import render_scene

SIZES = range(64, 4097)


@dataclass(frozen=True, kw_only=True)
class RenderedSample(Sample):
    """Drawn afresh each time it is loaded."""

    seed: int
    index: int
    size: int

    def load(self) -> tuple[NDArray, Labels]:
        return render_scene(self.seed, self.index, self.size)


def rendered_samples(seed: int, indices: range, size: int) -> tuple[RenderedSample, ...]:
    names = (f"{index:06d}_rendered" for index in indices)
    return tuple(RenderedSample(n, Path(n), seed=seed, index=i, size=size) for n, i in zip(names, indices, strict=True))


def render_dataset(out: str | Path, count: int, seed: int = 0, size: int = 320, progress: Progress = SILENT) -> None:
    """Write `count` pictures and their labels into a new or empty folder, in the NIR-ISL 2021 layout."""
    if count < 1 or seed < 0 or size not in SIZES:
        raise InputError(f"count must be at least 1, seed at least 0, and size from {SIZES[0]} to {SIZES[-1]}.")
    claim_folder(Path(out))
    written = on_all_cores(partial(_write, Path(out)), rendered_samples(seed, range(count), size))
    for _ in progress.track("Rendering", written, count):
        pass


def _write(out: Path, sample: Sample) -> None:
    image, labels = sample.load()
    maps = {"SegmentationClass": labels.mask, "pupil_edge_mask": labels.pupil, "iris_edge_mask": labels.limbus}
    binary = {kind: (coverage > 127) * np.uint8(255) for kind, coverage in maps.items() if coverage is not None}
    for kind, pixels in (binary | {"image": image}).items():
        with written_whole(out / kind / f"{sample.name}.png") as path:
            Image.fromarray(pixels).save(path, compress_level=1)

"""Rendered eyes as samples, and as a dataset on disk."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from numpy.typing import NDArray

from keras_iris.data.images import write_image
from keras_iris.data.sample import Sample
from keras_iris.errors import InputError
from keras_iris.files import claim_folder
from keras_iris.labels import Labels
from keras_iris.parallel import on_all_cores
from keras_iris.progress import SILENT, Progress
from keras_iris.renderer import render_scene
from keras_iris.renderer.identities import render_identity

SIZES = range(64, 4097)
NIR_ISL_FOLDERS = {"mask": "SegmentationClass", "pupil": "pupil_edge_mask", "limbus": "iris_edge_mask"}


@dataclass(frozen=True, kw_only=True)
class RenderedSample(Sample):
    """Drawn afresh each time it is loaded."""

    seed: int
    index: int
    size: int

    def load(self) -> tuple[NDArray, Labels]:
        if self.identity:
            return render_identity(self.seed, int(self.identity), self.index, self.size)
        return render_scene(self.seed, self.index, self.size)


def rendered_samples(seed: int, indices: range, size: int) -> tuple[RenderedSample, ...]:
    names = (f"{index:06d}_rendered" for index in indices)
    return tuple(RenderedSample(n, Path(n), seed=seed, index=i, size=size) for n, i in zip(names, indices, strict=True))


def render_dataset(
    out: str | Path, count: int, seed: int = 0, size: int = 320, progress: Progress = SILENT, identities: int = 0
) -> None:
    """Write `count` pictures and their labels into a new or empty folder, in the NIR-ISL 2021 layout.

    Args:
        out: the folder.
        count: how many pictures. About a third show no iris.
        seed: the same seed gives the same pictures.
        size: their longer side, in pixels.
        progress: told how far the job is.
        identities: if given, draw only this many different irises, each many times, as an iris camera would.
    """
    if count < 1 or min(seed, identities) < 0 or size not in SIZES:
        raise InputError(
            f"count must be at least 1, seed and identities at least 0, and size from {SIZES[0]} to {SIZES[-1]}."
        )
    claim_folder(Path(out))
    samples = rendered_samples(seed, range(count), size)
    if identities:
        eyes = [f"{index % identities:04d}" for index in range(count)]
        samples = tuple(
            replace(s, name=f"{eye}_L_{s.name}", identity=eye) for s, eye in zip(samples, eyes, strict=True)
        )
    written = on_all_cores(partial(_write, Path(out)), samples)
    for _ in progress.track("Rendering", written, count):
        pass


def _write(out: Path, sample: Sample) -> None:
    image, labels = sample.load()
    binary = {folder: labels.maps[name] > 127 for name, folder in NIR_ISL_FOLDERS.items()}
    for kind, pixels in (binary | {"image": image}).items():
        write_image(out / kind / f"{sample.name}.png", pixels)

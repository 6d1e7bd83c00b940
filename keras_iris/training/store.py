"""Views on disk, raw, so that training neither decodes a picture twice nor holds the set in memory."""

import json
from collections.abc import Sequence
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from keras_iris.boundary import Ellipse
from keras_iris.data.sample import Sample
from keras_iris.files import write_json
from keras_iris.parallel import on_all_cores
from keras_iris.progress import Progress
from keras_iris.training.views import View, cut_views


class ViewStore:
    """For each picture, its wide view and its close one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._index = json.loads(_index_path(path).read_text())

    def __len__(self) -> int:
        return len(self._index)

    def read(self, picture: int, close: bool) -> View:
        offset, height, width, known, iris = self._index[picture][-1 if close else 0]
        pixels = np.fromfile(self.path, np.uint8, height * width * 4, offset=offset).reshape(height, width, 4)
        return View(pixels, tuple(known), iris and Ellipse(*iris))


def store_views(path: Path, samples: Sequence[Sample], input_size: int, progress: Progress) -> ViewStore:
    """Fill a store on all cores, unless an earlier call did."""
    # The index is written last, so a store that has one is whole.
    if not _index_path(path).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        index = []
        cut = on_all_cores(partial(_views_of, input_size), samples)
        with path.open("wb") as file:
            for views in progress.track(f"Preparing {path.name}", cut, len(samples)):
                index.append([_append(file, view) for view in views])
        write_json(_index_path(path), index)
    return ViewStore(path)


def _views_of(input_size: int, sample: Sample) -> tuple[View, ...]:
    return cut_views(*sample.load(), input_size)


def _append(file: BinaryIO, view: View) -> list[Any]:
    entry = [file.tell(), *view.pixels.shape[:2], view.known, view.iris and astuple(view.iris)]
    file.write(view.pixels.tobytes())
    return entry


def _index_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")

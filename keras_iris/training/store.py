"""Views on disk, so that training neither decodes a picture twice nor holds the set in memory."""

import json
from collections.abc import Sequence
from dataclasses import astuple
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.data.sample import Sample
from keras_iris.files import written_whole
from keras_iris.labels import Site
from keras_iris.parallel import on_all_cores
from keras_iris.progress import Progress
from keras_iris.training.views import View, cut_views


class ViewStore:
    """For each picture, its wide view and its close one. It holds only its path, so it is cheap to send to a worker."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._written = _index_path(path).stat().st_mtime_ns

    def __len__(self) -> int:
        return len(_index(self.path, self._written))

    def read(self, picture: int, close: bool) -> View:
        wide, near, end = _index(self.path, self._written)[picture].tolist()
        start, stop = (near, end) if close and end > near else (wide, near)
        with self.path.open("rb") as file:
            file.seek(start)
            heading, _, pixels = file.read(stop - start).partition(b"\n")
        shape, names, sites, rendered = json.loads(heading)
        sites = tuple(Site(Ellipse(*iris), *facts) for iris, *facts in sites)
        return View(np.frombuffer(pixels, np.uint8).reshape(shape), tuple(names), sites, rendered)


def store_views(path: Path, samples: Sequence[Sample], input_size: int, progress: Progress) -> ViewStore:
    """Fill a store on all cores, unless an earlier call did."""
    # The index is written last, so a store that has one is whole.
    if not _index_path(path).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        index = []
        cut = on_all_cores(partial(_records_of, input_size), samples)
        with path.open("wb") as file:
            for records in progress.track(f"Preparing {path.name}", cut, len(samples)):
                index.append(list(accumulate(map(file.write, records), initial=file.tell())))
        with written_whole(_index_path(path)) as partial_index:
            np.save(partial_index, np.array(index, np.int64))
    return ViewStore(path)


def _records_of(input_size: int, sample: Sample) -> list[bytes]:
    """The wide view and the close one, which may be empty."""
    records = [b"", b""]
    for place, view in enumerate(cut_views(*sample.load(), input_size)):
        heading = json.dumps([view.pixels.shape, view.names, [astuple(site) for site in view.sites], view.rendered])
        records[place] = heading.encode() + b"\n" + view.pixels.tobytes()
    return records


@lru_cache(maxsize=16)
def _index(path: Path, _written: int) -> NDArray[np.int64]:
    return np.load(_index_path(path))


def _index_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.npy")

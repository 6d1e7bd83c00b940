"""Which files a batch reads, and a name for each one's outputs that no other shares."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from keras_iris.data.images import IMAGE_SUFFIXES, find_files
from keras_iris.data.video import VIDEO_SUFFIXES, is_video
from keras_iris.errors import InputError

MEDIA_SUFFIXES = IMAGE_SUFFIXES | VIDEO_SUFFIXES


@dataclass(frozen=True)
class Job:
    source: Path
    """As the user gave it."""
    path: Path
    """Absolute, as a worker may be in another folder."""
    name: str
    """Relative, and without a suffix unless another input differs only by that."""
    is_video: bool
    is_camera: bool = False

    def stamp(self) -> tuple[int, int] | None:
        """Changes when the file does. A camera is never the same twice."""
        if self.is_camera:
            return 0, time.time_ns()
        return ((stat := self.path.stat()).st_size, stat.st_mtime_ns) if self.path.exists() else None


def find_jobs(inputs: Sequence[str | Path | int], out: Path) -> tuple[list[Job], int]:
    """The jobs, and how many files in the folders were passed over. What is in `out` is no input."""
    paths = [Path(str(given)) for given in inputs]
    if cameras := [path for path in paths if str(path).isdecimal() and not path.exists()]:
        if len(paths) > 1:
            raise InputError(f"There is no file {cameras[0]}, and a camera must be the only input.")
        return [Job(cameras[0], cameras[0], f"camera-{cameras[0]}", is_video=True, is_camera=True)], 0
    sources: dict[Path, Path] = {}
    skipped, results = set(), f"{_absolute(out)}{os.sep}"
    for given in paths:
        is_folder = given.is_dir()
        for path in find_files(given) if is_folder else [given]:
            absolute = _absolute(path)
            if is_folder and str(absolute).startswith(results) and _absolute(given) != _absolute(out):
                continue
            if is_folder and path.suffix.lower() not in MEDIA_SUFFIXES:
                skipped.add(absolute)
            else:
                sources.setdefault(absolute, path)
    if not any(path.exists() or path.is_symlink() for path in sources):
        raise InputError(f"No pictures or videos were found at {', '.join(map(str, inputs))}.")
    root = os.path.commonpath([_absolute(path if path.is_dir() else path.parent) for path in paths])
    relative = [path.relative_to(root) for path in sources]
    # Case is folded because the results may be written, or copied, to a disk that ignores it.
    stems = Counter(str(path.with_suffix("")).casefold() for path in relative)
    jobs, taken = [], set()
    for (absolute, source), path in zip(sources.items(), relative, strict=True):
        name = str(path.with_suffix(""))
        name = name if stems[name.casefold()] == 1 else str(path)
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        jobs.append(Job(source, absolute, name, is_video(absolute)))
    return jobs, len(skipped - sources.keys())


def _absolute(path: Path) -> Path:
    """Without "..", but with links left alone, so that outputs are named as the user sees the inputs."""
    return Path(os.path.normpath(path.absolute()))

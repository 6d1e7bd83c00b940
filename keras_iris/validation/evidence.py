"""The pictures that a converted model is judged on, and what each may be used for."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from numpy.typing import NDArray

from keras_iris.data.audit import Fingerprint, fingerprints, pixel_hash
from keras_iris.data.copies import kin_groups
from keras_iris.data.images import IMAGE_SUFFIXES, find_files
from keras_iris.data.sample import Sample, spread
from keras_iris.data.video import VIDEO_SUFFIXES, Video, is_video
from keras_iris.errors import InputError
from keras_iris.labels import Labels

FEWEST_PICTURES = 20
ENOUGH_PICTURES = 500
"""Pictures that the model has seen are added only until there are this many."""
MOST_FRAMES = 128
"""From one video."""


@dataclass(frozen=True)
class Case:
    sample: Sample
    unseen: bool
    """Only then do its labels count. Any picture can show whether two models agree."""
    subject: str | None = None


@dataclass
class Evidence:
    """Different pictures: one that is there already is not added again."""

    cases: list[Case] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    """A phrase for each group of pictures."""
    notes: list[str] = field(default_factory=list)
    _pixels: set[str] = field(default_factory=set)

    def add(
        self, samples: Iterable[Sample], prints: Mapping[str, Fingerprint], source: str, what: str, unseen: bool
    ) -> None:
        """`prints` is empty for rendered pictures, which all differ."""
        before = len(self.cases)
        for sample in samples:
            pixels = prints[sample.name].pixels if prints else sample.name
            if pixels not in self._pixels:
                self._pixels.add(pixels)
                self.cases.append(Case(sample, unseen, sample.subject and f"{source}/{sample.subject}"))
        if added := len(self.cases) - before:
            self.sources.append(f"{added} {what} of {source}")

    def top_up(self, samples: Sequence[Sample], prints: Mapping[str, Fingerprint], source: str, what: str) -> None:
        self.add(spread(samples, max(ENOUGH_PICTURES - len(self.cases), 0)), prints, source, what, unseen=False)

    def add_files(self, inputs: Iterable[str | Path]) -> None:
        """Pictures, videos and folders of them, without labels."""
        for given in map(Path, inputs):
            paths = find_files(given, IMAGE_SUFFIXES | VIDEO_SUFFIXES) if given.is_dir() else [given]
            if not paths:
                raise InputError(f"No pictures or videos were found in {given}.")
            stills = [Sample(str(path.relative_to(given.parent)), path) for path in paths if not is_video(path)]
            self.add(stills, fingerprints(stills), given.name, "further pictures", unseen=False)
            for path in filter(is_video, paths):
                frames = _frames_of(path)
                prints = {frame.name: Fingerprint(pixel_hash(frame.pixels), "") for frame in frames}
                self.add(frames, prints, path.name, "frames", unseen=False)


def unseen_among(
    samples: Sequence[Sample], prints: Mapping[str, Fingerprint], seen: Collection[str] | None
) -> set[str]:
    """The names of those that are no copy of a picture with a `seen` fingerprint. If those are not known, none."""
    if seen is None:
        return set()
    pixels = {name: found.pixels for name, found in prints.items()}
    groups = dict(zip((sample.name for sample in samples), kin_groups(samples, pixels, by_subject=False), strict=True))
    taught = {group for name, group in groups.items() if pixels[name] in seen}
    return {name for name, group in groups.items() if group not in taught}


@dataclass(frozen=True, kw_only=True, eq=False)
class _Frame(Sample):
    pixels: NDArray

    def load(self) -> tuple[NDArray, Labels]:
        return self.pixels, Labels()


def _frames_of(path: Path) -> list[_Frame]:
    """Evenly spaced, without trusting the header's count: whenever there are too many, every second one goes."""
    frames: list[_Frame] = []
    stride = 1
    for index, pixels in enumerate(Video(path)):
        if index % stride == 0:
            frames.append(_Frame(f"{path.name}, frame {index}", path, path.name, pixels=pixels))
        if len(frames) > MOST_FRAMES:
            frames, stride = frames[::2], 2 * stride
    return frames

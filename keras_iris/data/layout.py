"""A set's files, and what the names of their folders say."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path, PurePosixPath

from keras_iris.data.classes import plain
from keras_iris.data.description import Description
from keras_iris.data.images import IMAGE_SUFFIXES, find_files
from keras_iris.data.sample import Annotation, Side
from keras_iris.errors import InputError

IMAGE_FOLDERS = frozenset({"image", "images", "img", "imgs", "jpegimages"})
# Outlines and previews that tools save beside the labels.
_SKIPPED_FOLDERS = re.compile(
    r"(iris|pupil)edge|segmentationobject.*|segmentationclassnpy|.*visuali[sz]ations?|(mask|label)?(overlay|preview|viz)s?"
    r"|macosx"
)
_PREVIEW_MARK = re.compile(r"(?i)[_\-. ](viz|vis|overlay|preview)$")
_RESULTS = "results.jsonl"
_ANNOTATION_SUFFIXES = {".npy", ".json", ".xml", ".txt", ".names", ".yaml", ".yml", ".csv", ".jsonl"}
_SIDES: dict[Side, str] = {"train": "train(ing)?", "validation": "val(id|idation)?", "test": "test(ing)?"}

folder_name = lru_cache(maxsize=4096)(plain)


@dataclass(frozen=True)
class Entry:
    """What a format's reader knows about one picture."""

    image: Path
    annotation: Annotation | None = None
    faults: tuple[str, ...] = ()
    split: Side | None = None
    unlabelled: bool = False
    """Nobody has labelled it, which differs from a label that cannot be used."""
    flagged: bool = False
    """Its file says so itself."""


@dataclass
class Reading:
    """What a format's reader knows about a set."""

    entries: list[Entry]
    notes: list[str] = field(default_factory=list)


class Layout:
    """The files under a set's root, listed once."""

    def __init__(self, description: Description) -> None:
        self.description = description
        self.root = description.root
        self._depth = len(self.root.parts)
        files = self._without_results(find_files(self.root, IMAGE_SUFFIXES | _ANNOTATION_SUFFIXES))
        stems = {path.stem for path in files}
        self.files = [
            path
            for path in files
            if not any(_SKIPPED_FOLDERS.fullmatch(folder_name(name)) for name in self.folders(path))
            and not (_PREVIEW_MARK.search(path.stem) and _PREVIEW_MARK.sub("", path.stem) in stems)
        ]
        self._by_stem = defaultdict(list)
        for path in self.with_suffix(*IMAGE_SUFFIXES):
            self._by_stem[comparable(path.stem)].append(path)

    def _without_results(self, files: list[Path]) -> list[Path]:
        """What `segment` wrote is neither pictures nor labels, unless a description asks for its masks."""
        results = [path.parent for path in files if path.name == _RESULTS and (path.parent / "masks").is_dir()]
        written = (
            "overlays",
            "polar",
            "polar-masks",
            "openings",
            "videos",
            *(() if self.description.masks else ("masks",)),
        )
        folders = [folder / name for folder in results for name in written]
        kept = [path for path in files if not any(map(path.is_relative_to, folders))]
        if results and not any(path.suffix.lower() in IMAGE_SUFFIXES for path in kept):
            raise InputError(
                f"{results[0]}: holds the results of segment, which are no dataset; give labelled pictures"
            )
        return kept

    def with_suffix(self, *suffixes: str) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in suffixes]

    def folders(self, path: Path) -> tuple[str, ...]:
        """The folders between the root and a file."""
        return path.parts[self._depth : -1]

    def relative(self, path: Path) -> str:
        return "/".join((*self.folders(path), path.name))

    def is_wanted(self, image: Path) -> bool:
        """Whether the description's `images` pattern takes in a picture."""
        return fnmatch(self.relative(image).lower(), self.description.images.lower())

    def has_image_like(self, path: Path) -> bool:
        """Whether any picture has the stem of this file."""
        return comparable(path.stem) in self._by_stem

    def find_image(self, written: str, annotation_file: Path) -> Path | None:
        """Find the picture that an annotation names, perhaps by its path on another computer.

        Of several with that stem it is the one that agrees most with the written path, and then the one nearest to
        the annotation. A tie gives None.
        """
        named = PurePosixPath(written.strip().replace("\\", "/"))
        beside = {folder_name(name) for name in self.folders(annotation_file)}
        side = side_of((*self.folders(annotation_file), annotation_file.stem))

        def likeness(path: Path) -> tuple[bool, int, int, bool, bool]:
            folders = self.folders(path)
            return (
                path == annotation_file.parent / named,
                _shared_start(reversed(folders), reversed(named.parent.parts)),
                len(beside & {folder_name(name) for name in folders}),
                side_of(folders) == side,
                path.suffix.lower() == named.suffix.lower(),
            )

        candidates = self._by_stem.get(comparable(named.stem), [])
        if len(candidates) > 1:
            best = max(map(likeness, candidates))
            candidates = [path for path in candidates if likeness(path) == best]
        return candidates[0] if len(candidates) == 1 else None


def comparable(name: str) -> str:
    """Windows does not tell case apart in file names, and macOS stores their accents in another form."""
    return unicodedata.normalize("NFC", name).casefold()


def side_of(names: Iterable[str]) -> Side | None:
    """The side that the last of these names speaks of, such as "val", "train2017" or "instances_test"."""
    for name in reversed(list(names)):
        for side, word in _SIDES.items():
            if re.search(rf"(^|[_\- ]){word}[_\- ]?(\d*|set|data|images|masks|labels)$", name.lower()):
                return side
    return None


def is_side(folder: str) -> bool:
    return side_of([folder]) is not None


def _shared_start(first: Iterable[str], second: Iterable[str]) -> int:
    count = 0
    for one, other in zip(first, second, strict=False):
        if comparable(one) != comparable(other):
            break
        count += 1
    return count

"""Whose eye a picture shows, as far as its path tells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from keras_iris.data.copies import original_stem
from keras_iris.data.description import Description
from keras_iris.data.layout import IMAGE_FOLDERS, Layout, folder_name, is_side
from keras_iris.errors import InputError

FEWEST_SUBJECTS = 3
"""One for each side of a split."""
_CASIA = re.compile(r"S\d(\d{3})[LRD]\d\d")
_PREFIX = re.compile(r"([^_]+)_")
_FRAME = re.compile(r"(.+)\.frame\d+")
_NOT_A_PERSON = re.compile(r"(l|r|left|right)(eyes?)?|(session|day|visit|cam|camera|batch|part|aug|augmented)\d*")


@dataclass(frozen=True)
class Subjects:
    names: list[str | None]
    rule: str
    """A sentence that says how they were found."""
    guessed: bool = False


def frame_name(video: str, number: int) -> str:
    return f"{video}.frame{number:06}"


def find_subjects(images: Sequence[Path], layout: Layout) -> Subjects:
    """By the description's pattern, else by the video that a frame is from, else as for a still picture."""
    description = layout.description
    if description.subject == "":
        return Subjects([None] * len(images), "Subjects are unknown: the description says that the names hold none.")
    names: list[str | None]
    if description.subject:
        names = [_by_pattern(image, description.subject, description) for image in images]
        return _counted(names, f"the description's pattern '{description.subject}'")
    videos = {image: m[1] for image in images if (m := _FRAME.fullmatch(layout.relative(image.with_suffix(""))))}
    if not videos:
        return _of_stills(images, layout)
    rule = f"The frames of each video count as one subject: {len(set(videos.values()))} found."
    stills = (
        _of_stills(rest, layout) if (rest := [image for image in images if image not in videos]) else Subjects([], "")
    )
    named = dict(zip(rest, stills.names, strict=True)) | videos
    return Subjects([named[image] for image in images], f"{rule} {stills.rule}".strip(), stills.guessed)


def _of_stills(images: Sequence[Path], layout: Layout) -> Subjects:
    """By CASIA names, else by a guess from the folders or the file names."""
    names: list[str | None]
    stems = [original_stem(image.stem) for image in images]
    casia, prefixes = ([m[1] if (m := rule.match(stem)) else None for stem in stems] for rule in (_CASIA, _PREFIX))
    if all(casia):
        return _counted(casia, "the CASIA pattern (S5123L04 is subject 123)")
    folders = _by_folder(images, layout)
    folder_count = len(set(folders) - {None})
    # Where two folders hold the same few prefixes, those number the frames.
    repeated = len(set(zip(folders, prefixes, strict=True))) > len(set(prefixes))
    if not any(casia) and (folder_count >= FEWEST_SUBJECTS or (folder_count > 1 and repeated)):
        return _counted(folders, "the folders", guessed=True)
    if any(names := [known or prefix for known, prefix in zip(casia, prefixes, strict=True)]):
        rule = "the CASIA pattern, else " * any(casia) + "the file name up to the first _"
        return _counted(names, rule, guessed=True)
    return Subjects(names, "Subjects are unknown: the file names follow no CASIA pattern and have no _.")


def _counted(names: Sequence[str | None], rule: str, guessed: bool = False) -> Subjects:
    sentence = f"Subjects come from {rule}: {len(set(names) - {None})} found."
    if unknown := names.count(None):
        sentence += f" The subject is unknown for {unknown} of {len(names)} images."
    if guessed:
        sentence += " That is a guess; if it is wrong, give subject in a description."
    return Subjects(list(names), sentence, guessed)


def _by_folder(images: Sequence[Path], layout: Layout) -> list[str | None]:
    """Each picture's folders, down to the first depth that tells enough people apart."""
    paths = [
        [
            name
            for name in layout.folders(image)
            if not (folder_name(name) in IMAGE_FOLDERS or is_side(name) or _NOT_A_PERSON.fullmatch(folder_name(name)))
        ]
        for image in images
    ]
    names: list[str | None] = [None] * len(images)
    for depth in range(1, max(map(len, paths)) + 1):
        names = ["/".join(path[:depth]) or None for path in paths]
        if len(set(names) - {None}) >= FEWEST_SUBJECTS:
            break
    return names


def _by_pattern(image: Path, pattern: str, description: Description) -> str:
    path = image.as_posix().removeprefix(f"{description.root.as_posix()}/")
    original = original_stem(image.stem) + image.suffix
    match = re.search(pattern, original) or re.search(pattern, image.name) or re.search(pattern, path)
    if not match or not match[1]:
        raise InputError(f"{image}: the description's subject pattern '{pattern}' does not match {path}")
    subject = match[1]
    if description.paired_eyes:
        if not subject.isdecimal():
            raise InputError(f"{image}: paired_eyes needs the subject pattern to find a number, not {subject!r}")
        subject = str((int(subject) + 1) // 2)
    return subject

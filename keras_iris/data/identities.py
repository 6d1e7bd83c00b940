"""Which eye a picture shows, as far as its path tells. A person's left and right are different eyes."""

import re
from collections.abc import Sequence
from pathlib import Path

from keras_iris.data.layout import Layout
from keras_iris.errors import InputError

_SIDE = re.compile(r"^S\d{4}([LR])\d\d|(?:^|[_\-. ])(l|r|left|right)(?:eye)?\d*(?=$|[_\-. ])", re.IGNORECASE)


def find_identities(images: Sequence[Path], subjects: Sequence[str | None], layout: Layout) -> list[str | None]:
    """By the description's pattern, or else from the subject and a word for the side in the name or the folders."""
    if pattern := layout.description.identity:
        return [_by_pattern(image, pattern, layout) for image in images]
    sides = (_side([image.stem, *reversed(layout.folders(image))]) for image in images)
    return [f"{subject}/{side}" if subject and side else None for subject, side in zip(subjects, sides, strict=True)]


def _side(names: Sequence[str]) -> str | None:
    match = next(filter(None, map(_SIDE.search, names)), None)
    return match and (match[1] or match[2])[0].upper()


def _by_pattern(image: Path, pattern: str, layout: Layout) -> str:
    match = re.search(pattern, image.name) or re.search(pattern, layout.relative(image))
    if not match:
        raise InputError(f"{image}: the description's identity pattern '{pattern}' does not match its path")
    return "/".join(match.groups("") or [match[0]])

"""Which kinds of mask file in a set are its labels, and what their values mean. Classes are never guessed."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from keras_iris.data.classes import TARGETS, Role, role_of_name
from keras_iris.data.description import ambiguous_classes
from keras_iris.data.formats.class_lists import class_names
from keras_iris.data.formats.mask_pixels import BACKGROUND, ClassFile, MaskPixels, distinct_tones, read_mask
from keras_iris.data.layout import Layout
from keras_iris.errors import InputError

_FILES_TO_PROBE = 24
Roles = tuple[tuple[str, Role], ...]


@dataclass(eq=False)
class Kind:
    """The mask files that share a folder name and a mark in their names, by the picture that each belongs to."""

    name: str
    role: Role | None
    """None where the name does not say which region they show."""
    files: defaultdict[Path, list[Path]] = field(default_factory=lambda: defaultdict(list))
    classes: Roles = ()
    """The meaning of each value or colour. Empty if they are black and white."""
    unexplained: tuple[str, ...] = ()
    """The classes of a class map whose meanings nothing gives."""

    @property
    def roles(self) -> set[Role]:
        return {role for _, role in self.classes if role != "ignore"} or {self.role or "iris"}


def settle_kinds(kinds: list[Kind], layout: Layout) -> tuple[list[Kind], list[Kind]]:
    """The kinds that are labels, with their classes filled in, and those that are only previews or copies of them."""
    names = class_names(layout) if kinds else {}
    for kind in kinds:
        _find_classes(kind, names, layout)
    class_maps = [kind for kind in kinds if kind.classes]
    previews = [kind for kind in kinds if class_maps and kind is not class_maps[0] and _repeats(kind, class_maps[0])]
    labels = [kind for kind in kinds if kind not in previews]
    if unexplained := [kind for kind in labels if kind.unexplained]:
        # A preview spreads its classes over the greys to make them visible, and a label numbers them from 1.
        kind = min(unexplained, key=lambda kind: len(kind.unexplained[-1]))
        found = ", ".join(kind.unexplained)
        cause = f"the masks in {kind.name} hold the classes {found}, and nothing says which is iris or pupil"
        raise ambiguous_classes(layout.description, cause, kind.unexplained)
    _check_distinct(labels, layout)
    return labels, previews


def _find_classes(kind: Kind, names: dict[str, str], layout: Layout) -> None:
    description = layout.description
    probed = _probe([paths[0] for paths in kind.files.values()])
    several = [pixels for pixels in probed if pixels.as_region() is None]
    is_binary = 2 * len(several) <= sum(bool(pixels.values.any()) for pixels in probed)
    if kind.role and is_binary:
        return
    roles = {key: role for key, name in names.items() if (role := description.role_of(name) or role_of_name(name))}
    roles |= {
        key.lower(): role for key, role in description.classes.items() if re.fullmatch(r"(?i)\d+|#[\da-f]{6}", key)
    }
    seen = {aliases for pixels in probed for aliases in pixels.main_classes(roles)}
    if any(roles.get(alias) in TARGETS for aliases in seen for alias in aliases):
        kind.classes = tuple(roles.items())
        return
    found = sorted({aliases[0] for aliases in seen} - set(BACKGROUND), key=lambda name: (len(name), name))
    if any(pixels.is_blended for pixels in probed):
        found = distinct_tones(found)
    is_named = any(name in names and name not in roles for name in found)
    if is_binary and not is_named and not description.classes:
        return
    if kind.role and len(found) == 1:
        kind.classes = ((found[0], kind.role),)
    else:
        kind.unexplained = tuple(found) or BACKGROUND[:1]


def _probe(paths: list[Path]) -> list[MaskPixels]:
    probed = []
    for path in paths[:: -(-len(paths) // _FILES_TO_PROBE)]:
        with suppress(InputError):  # The audit reports it, with all the others.
            probed.append(read_mask(path))
    return probed


def _repeats(kind: Kind, class_map: Kind) -> bool:
    """Whether it is a preview of the class map, or the same map in another file format."""
    if kind.role or not kind.classes:
        return not kind.role and bool(kind.unexplained or kind.roles & class_map.roles)
    shared = [image for image in kind.files if image in class_map.files][:_FILES_TO_PROBE]
    pairs = ([ClassFile(k.files[image][0], k.classes).regions() for k in (kind, class_map)] for image in shared)
    return bool(shared) and all(np.array_equal(one[role], other[role]) for one, other in pairs for role in one)


def _check_distinct(kinds: list[Kind], layout: Layout) -> None:
    sources: dict[Role, str] = {}
    for kind in kinds:
        for role in kind.roles:
            if sources.setdefault(role, kind.name) != kind.name:
                raise InputError(
                    f"{layout.root}: both {sources[role]} and {kind.name} could be the {role} masks; "
                    "give the path of each kind under [masks] in a description"
                )

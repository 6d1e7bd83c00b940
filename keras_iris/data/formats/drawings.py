"""From named shapes, whichever tool drew them, to a set's labels."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from keras_iris.data.classes import OPTIONAL, TARGETS, Role, compose, role_of_name
from keras_iris.data.description import Description, ambiguous_classes
from keras_iris.data.formats.masks import pictures_of
from keras_iris.data.formats.shapes import Oval, Shape
from keras_iris.data.layout import Entry, Layout, Reading
from keras_iris.data.sample import Side
from keras_iris.errors import InputError
from keras_iris.labels import Coverage, Labels

BOX = "it is a box, not an outline"
"""In place of a shape, from the tools that let one set mix the two."""
UNLABELLED = "unlabelled"
"""The flag or tag of a picture that nobody has looked at yet."""


@dataclass
class Drawing:
    """What one annotation file says about one picture."""

    file: Path
    image: Path | None
    """None if the set lacks the picture that it names."""
    written_name: str
    size: tuple[int, int] | None = None
    """The height and width that the tool saw."""
    shapes: list[tuple[str, Shape | str]] = field(default_factory=list)
    """Each with its class. In place of a shape that cannot be used, the reason."""
    split: Side | None = None
    error: str | None = None
    flagged: bool = False


@dataclass(frozen=True)
class DrawnShapes:
    """One picture's shapes, with their meanings settled."""

    file: Path
    size: tuple[int, int] | None
    shapes: tuple[tuple[Role, Shape], ...]
    labelled: frozenset[Role]

    def labels(self, height: int, width: int, exposed: bool) -> Labels:
        if self.size and self.size != (height, width):
            raise InputError(
                f"size mismatch: the image is {width}x{height} but {self.file} says {self.size[1]}x{self.size[0]}"
            )
        regions: dict[Role, Coverage] = {role: np.zeros((height, width), np.uint8) for role in self.labelled}
        for role, shape in self.shapes:
            coverage = shape.coverage(height, width)
            if role in TARGETS and not coverage.any():
                raise InputError(f"its {role} in {self.file} covers no pixel of the image")
            np.maximum(regions[role], coverage, out=regions[role])
        return compose(regions, exposed)


def settle(drawings: list[Drawing], layout: Layout, empty_means_no_eye: bool) -> Reading:
    """Give every picture of the set its labels or its faults. Whether no shape means no eye depends on the tool."""
    description = layout.description
    if not drawings:
        raise InputError(f"{layout.root}: holds no {description.format} annotations")
    if not any(drawing.shapes or drawing.error for drawing in drawings):
        raise InputError(f"{layout.root}: its annotations, such as {drawings[0].file}, hold no shapes at all")
    by_image = defaultdict(list)
    for drawing in drawings:
        if drawing.image and layout.is_wanted(drawing.image):
            by_image[drawing.image].append(drawing)
    outlines = [pair for found in by_image.values() for pair in found[0].shapes if pair[1] != BOX]
    if not outlines and any(found[0].shapes for found in by_image.values()):
        raise InputError(f"{layout.root}: its annotations, such as {drawings[0].file}, hold boxes but no outlines")
    roles = _class_roles(outlines, description)
    boxed = {image for image, found in by_image.items() if _has_only_a_box(found[0], roles)}
    in_set = frozenset(role for role in roles.values() if role and role != "ignore")
    empty_means_no_eye |= description.empty_means_no_eye
    entries = []
    for image in sorted({*by_image, *filter(layout.is_wanted, pictures_of(layout))} - boxed):
        found = by_image.get(image, [])
        if len(found) == 1:
            entries.append(_entry(image, found[0], roles, in_set, description.partial, empty_means_no_eye))
        else:
            files = " and ".join(str(drawing.file) for drawing in found)
            fault = f"is labelled more than once, in {files}" if found else "no label"
            entries.append(Entry(image, faults=(fault,), unlabelled=not found))
    notes = _notes(roles, in_set)
    if boxed:
        notes.append(f"Images with only a box where others have an outline are left out: {len(boxed)}.")
    if strays := [drawing for drawing in drawings if drawing.image is None]:
        example = strays[0].error or f"{strays[0].written_name} in {strays[0].file}"
        if len(strays) == len(drawings):
            raise InputError(f"{layout.root}: none of the images that its annotations name is there, such as {example}")
        notes.append(f"Annotations that match no single image are left out: {len(strays)}, such as {example}.")
    return Reading(entries, notes)


def _has_only_a_box(drawing: Drawing, roles: dict[str, Role | None]) -> bool:
    outlined = {name for name, shape in drawing.shapes if shape != BOX}
    boxes = {name for name, _ in drawing.shapes} - outlined
    return any(roles.get(name) in TARGETS for name in boxes) or bool(boxes and not outlined)


def _class_roles(shapes: Iterable[tuple[str, Shape | str]], description: Description) -> dict[str, Role | None]:
    kinds = defaultdict(set)
    for name, shape in shapes:
        kinds[name].add(type(shape))
    roles: dict[str, Role | None] = {name: role_of_name(name) for name in sorted(kinds)}
    # A circle or ellipse cannot follow the lids, so an iris that is always drawn as one is the limbus.
    if {kind for name in roles if roles[name] == "iris" for kind in kinds[name]} - {str} == {Oval}:
        roles = {name: "limbus" if role == "iris" else role for name, role in roles.items()}
    roles = {name: description.role_of(name) or role for name, role in roles.items()}
    if roles and not set(roles.values()) & set(TARGETS):
        cause = f"its shapes have the classes {', '.join(roles)}, and nothing says which is iris or pupil"
        raise ambiguous_classes(description, cause, roles)
    return roles


def _entry(
    image: Path,
    drawing: Drawing,
    roles: dict[str, Role | None],
    in_set: frozenset[Role],
    partial: bool,
    empty_means_no_eye: bool,
) -> Entry:
    if drawing.error:
        return Entry(image, faults=(drawing.error,), split=drawing.split)
    if drawing.flagged and not drawing.shapes:
        return Entry(image, unlabelled=True, flagged=True)
    shapes: list[tuple[Role, Shape]] = []
    faults = []
    for name, shape in drawing.shapes:
        role = roles.get(name)
        if shape == BOX or (role == "sclera" and isinstance(shape, str)):
            continue
        if role is None:
            faults.append(
                f'unknown class "{name}" in {drawing.file}; give its meaning under [classes] in a description'
            )
        elif role != "ignore" and isinstance(shape, str):
            faults.append(f'its "{name}" in {drawing.file} cannot be used: {shape}')
        elif role != "ignore" and not isinstance(shape, str):
            shapes.append((role, shape))
    drawn = frozenset(role for role, _ in shapes)
    has_eye = bool(drawn & set(TARGETS))
    unlabelled = not (faults or has_eye or empty_means_no_eye)
    if unlabelled:
        faults.append(f"no label in {drawing.file}; if it shows no eye, set empty_means_no_eye = true in a description")
    if not faults and has_eye and not partial and (lacking := sorted(in_set - drawn - OPTIONAL)):
        faults.append(
            f"no {' or '.join(lacking)} label in {drawing.file}, though other images have one; "
            "to use it as it is, set partial = true in a description"
        )
    annotation = DrawnShapes(drawing.file, drawing.size, tuple(shapes), drawn if has_eye else in_set)
    return Entry(image, annotation, tuple(dict.fromkeys(faults)), drawing.split, unlabelled)


def _notes(roles: dict[str, Role | None], in_set: frozenset[Role]) -> list[str]:
    if not roles:
        return []
    meanings = ", ".join(f'"{name}" as {role}' for name, role in roles.items() if role)
    notes = [f"Classes are read thus: {meanings}."]
    if "iris" in in_set and "pupil" not in in_set:
        notes.append(
            "No pupil is labelled, so the iris shapes are the mask as drawn. If they take in the pupil, "
            'give their class the meaning "limbus" under [classes] in a description.'
        )
    if in_set >= {"limbus", "pupil"} and not in_set & {"iris", "opening"}:
        notes.append(
            "The lids are not labelled, so the set has boundaries but no iris mask. To use the ring between them as "
            'the mask instead, give the outer class the meaning "iris" under [classes] in a description.'
        )
    return notes

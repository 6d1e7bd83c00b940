"""What a set's classes mean, and how regions of those meanings become labels."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from keras_iris.errors import InputError
from keras_iris.labels import Coverage, Labels

Role = Literal["iris", "pupil", "limbus", "opening", "occlusion", "ignore"]
ROLES: tuple[Role, ...] = get_args(Role)
TARGETS: tuple[Role, ...] = ("iris", "pupil", "limbus")

# "eye" and "eyelid" are left out: either may be the opening between the lids, or what surrounds it.
_NAMES: dict[Role, str] = {
    "iris": "iris irises irismask visibleiris",
    "pupil": "pupil pupils pupilmask pupiledge pupilboundary innerboundary irisinner",
    "limbus": "limbus limbusmask irisedge irisboundary outerboundary irisouter",
    "opening": "opening eyeopening palpebralfissure",
    "occlusion": "occlusion eyelash eyelashes lash lashes glint glints reflection reflections specular",
    "ignore": "background ignore sclera skin caruncle eyebrow",
}
_ROLE_OF_NAME = {name: role for role, names in _NAMES.items() for name in names.split()}


def plain(name: str) -> str:
    """Drop the case, spaces and punctuation by which spellings of one name differ."""
    return re.sub(r"[\W_]+", "", name.casefold())


def role_of_name(name: str) -> Role | None:
    """The meaning of a class name that can mean only one thing, with or without "left" or "right"."""
    return _ROLE_OF_NAME.get(re.sub("^(left|right)|(left|right)$", "", plain(name)))


def compose(regions: Mapping[Role, Coverage]) -> Labels:
    """The mask is the iris, within the lids' opening, less the pupil and whatever lies over it."""
    mask = regions.get("iris")
    if mask is None and "pupil" in regions and "opening" in regions:
        mask = regions.get("limbus")
    if mask is not None:
        for role, region in regions.items():
            if role in ("pupil", "occlusion"):
                mask = np.minimum(mask, ~region)
            elif role == "opening":
                mask = np.minimum(mask, region)
    return Labels(mask, regions.get("pupil"), regions.get("limbus"))


def ambiguous_classes(root: Path, cause: str, classes: Iterable[str]) -> InputError:
    """The error that shows which description to write."""
    lines = [f"root = {json.dumps(root.resolve().as_posix(), ensure_ascii=False)}", "", "[classes]"]
    lines += [f'{json.dumps(name, ensure_ascii=False)} = "{role_of_name(name) or "?"}"' for name in classes]
    return InputError(
        f"{root}: {cause}. Save the lines below as dataset.toml, replace each ? with one of {', '.join(ROLES)}, "
        "and give that file in place of the folder.\n\n" + "\n".join(lines)
    )

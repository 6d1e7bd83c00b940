"""The TOML file that settles what a folder's layout leaves open."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from keras_iris.data.classes import ROLES, Role, plain, role_of_name
from keras_iris.errors import InputError
from keras_iris.schemas import STRICT, suggestion, validated
from keras_iris.text_files import read_toml

OWN_DESCRIPTION = "dataset.toml"
"""A folder that holds a file of this name is described by it."""
MASK_KEYS = ("iris", "pupil", "limbus", "opening", "sclera", "classes")


@dataclass(frozen=True)
class Description:
    """The keys of a description, which docs/datasets.md explains. A bare folder has the defaults."""

    __pydantic_config__ = STRICT

    root: Path = Path()
    name: str = ""
    format: Literal["masks", "labelme", "cvat", "coco", "yolo"] | None = None
    region: Literal["mask", "exposed_iris"] = "mask"
    images: str = "*"
    subject: str | None = None
    identity: str | None = None
    paired_eyes: bool = False
    inverted: bool = False
    partial: bool = False
    skip_unlabelled: bool = False
    empty_means_no_eye: bool = False
    masks: dict[str, str] = field(default_factory=dict)
    classes: dict[str, Role] = field(default_factory=dict)

    def role_of(self, name: str) -> Role | None:
        """The meaning that [classes] gives to a name, number or colour."""
        return next((role for key, role in self.classes.items() if plain(key) == plain(name)), None)


def read_description(path: Path) -> Description:
    """Read and check a description. Its `root` is relative to the file, and is the file's folder by default."""
    table = read_toml(path)
    classes = table.get("classes")
    for key, role in classes.items() if isinstance(classes, dict) else ():
        if key in vars(Description()) and role not in ROLES:
            raise InputError(f"{path}: move {key} above [classes]; where it stands it names a class")
        _check_choice(path, f"meaning for class {key}:", role, ROLES)
    description = validated(Description, table, path)
    for key, template in description.masks.items():
        _check_choice(path, "key in [masks]:", key, MASK_KEYS)
        _check_template(path, key, template)
    if description.subject:
        _check_subject(path, description.subject)
    if description.identity:
        _compiled(path, "identity", description.identity)
    root = path.parent / Path(str(description.root).replace("\\", "/")).expanduser()
    if not root.is_dir():
        raise InputError(f"{path}: its root, {root}, is not a folder; set root to where the set is")
    name = description.name or (root.resolve().name if path.name == OWN_DESCRIPTION else path.stem)
    return replace(description, root=root, name=name)


def ambiguous_classes(description: Description, cause: str, classes: Iterable[str]) -> InputError:
    """The error that shows which description to write: the one in force, with these classes to fill in."""

    def lines(table: dict[str, Any], quote_keys: bool = False) -> list[str]:
        text = [[json.dumps(part, ensure_ascii=False) for part in pair] for pair in table.items()]
        return [f"{key if quote_keys else key[1:-1]} = {value}" for key, value in text]

    settings = {key: value for key, value in vars(description).items() if value != vars(Description())[key]}
    settings = {key: value for key, value in settings.items() if not isinstance(value, dict)}
    text = lines(settings | {"root": description.root.resolve().as_posix()})
    text += ["", "[masks]", *lines(description.masks)] if description.masks else []
    text += ["", "[classes]", *lines({name: role_of_name(name) or "?" for name in classes}, quote_keys=True)]
    return InputError(
        f"{description.root}: {cause}. Save the lines below as dataset.toml, replace each ? with one of "
        f"{', '.join(ROLES)}, and give that file in place of the folder.\n\n" + "\n".join(text)
    )


def _check_choice(path: Path, what: str, value: Any, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise InputError(f"{path}: unknown {what} {value!r}; {suggestion(str(value), choices)}")


def _check_template(path: Path, key: str, template: str) -> None:
    if "{stem}" not in template or re.search(r"\{(?!stem\}|folder\})", template):
        raise InputError(
            f"{path}: {key} in [masks] must be a path with {{stem}} and perhaps {{folder}} in it, not {template!r}"
        )


def _compiled(path: Path, key: str, pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise InputError(f"{path}: {key} is not a regular expression: {error}") from error


def _check_subject(path: Path, pattern: str) -> None:
    if _compiled(path, "subject", pattern).groups != 1:
        raise InputError(f"{path}: subject needs exactly one group in parentheses, as in '^(\\d+)_'")

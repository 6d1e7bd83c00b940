"""Writing files so that a crash never leaves half of one, and no run overwrites another."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from keras_iris.errors import InputError


@contextlib.contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a hidden path with the same suffix, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    with written_whole(path) as partial:
        partial.write_text(json.dumps(value, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def claim_folder(folder: Path) -> None:
    """Make `folder`, or accept it if it is empty."""
    if folder.exists() and (not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())):
        raise InputError(f"{folder} is in use. Give a new or an empty folder, so that nothing is overwritten.")
    folder.mkdir(parents=True, exist_ok=True)


@contextlib.contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Keep other jobs out of `folder`. The system lets go of the lock even if this one is killed."""
    from filelock import FileLock, Timeout

    if folder.is_file():
        claim_folder(folder)
    lock = FileLock(folder.resolve() / ".lock", blocking=False, is_singleton=True)
    try:
        lock.acquire()
    except Timeout as error:
        raise InputError(f"Another job is working in {folder}. Wait for it, or give a new folder.") from error
    try:
        yield
    finally:
        lock.release()


def claim_file(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists. Give a new name, so that nothing is overwritten.")


def set_aside(path: Path) -> Path:
    """Give a file a number, so that its name is free and nothing is lost."""
    names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(1))
    return path.replace(next(name for name in names if not name.exists()))

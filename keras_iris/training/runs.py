"""A run's folder, and the record in it that lets a run resume and be judged on images it never saw."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from keras_iris.errors import InputError
from keras_iris.files import claim_folder, write_json
from keras_iris.recipe import Training

FORMAT_VERSION = 1
RECORD = "run.json"


@dataclass
class Run:
    folder: Path
    training: Training
    splits: dict[str, Any] = field(default_factory=dict)
    """By each dataset's path, the names on each side."""
    result: dict[str, Any] | None = None
    """Set when training has finished."""

    @property
    def model(self) -> Path:
        return self.folder / "model.keras"

    @property
    def curves(self) -> Path:
        return self.folder / "curves.png"

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.npz"

    def save(self) -> None:
        record = {"training": asdict(self.training), "splits": self.splits, "result": self.result}
        write_json(self.folder / RECORD, {"format_version": FORMAT_VERSION, **record})


def read_run(folder: Path) -> Run | None:
    """The run in `folder`, or None if it holds none."""
    path = folder / RECORD
    if not path.is_file():
        return None
    try:
        record = json.loads(path.read_bytes())
        if record["format_version"] <= FORMAT_VERSION:
            training = Training(**{**record["training"], "datasets": tuple(record["training"]["datasets"])})
            return Run(folder, training, record["splits"], record["result"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: damaged, or not a keras-iris run ({error}).") from error
    raise InputError(
        f"{path}: run format {record['format_version']} is newer than this release reads. Upgrade keras-iris."
    )


def run_of(model: Path) -> Run | None:
    """The run whose `model.keras` this is."""
    run = read_run(model.parent)
    return run if run and run.model == model else None


def open_run(folder: Path, training: Training) -> Run:
    """A new run in a new or empty folder, or the run there if it has the same settings."""
    run = read_run(folder)
    if run is None:
        claim_folder(folder)
        return Run(folder, training)
    before, now = asdict(run.training), asdict(training)
    if changed := [f"{key} was {before[key]}" for key in now if now[key] != before[key]]:
        raise InputError(f"{folder} holds a run with other settings ({'; '.join(changed)}). Give a new folder.")
    return run

"""A run's folder, and the record in it that lets a run resume and be judged on images it never saw."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from keras_iris.data.audit import fingerprints
from keras_iris.data.dataset import open_dataset
from keras_iris.errors import InputError
from keras_iris.files import claim_folder, set_aside, write_json
from keras_iris.recipe import Training
from keras_iris.runtime.model_file import SHIPPED, read_spec, sha256
from keras_iris.training.mixture import Mixture, Part, open_mixture

FORMAT_VERSION = 2
RECORD, START = "run.json", "the starting model"


@dataclass
class Run:
    """One training, finished or not.

    Attributes:
        folder: where its files are. `model` is the float model there.
        training: its settings.
        splits: by each dataset's path, the names on each side.
        result: the validation scores and the history, once it has finished.
        inputs: a hash of each dataset's pictures and labels, and of the starting model.
        seen: the fingerprints of the pictures that taught it or an ancestor. None if those are not all known.
    """

    folder: Path
    training: Training
    splits: dict[str, Any] = field(default_factory=dict)
    result: dict[str, Any] | None = None
    inputs: dict[str, str] = field(default_factory=dict)
    seen: list[str] | None = None

    @property
    def model(self) -> Path:
        return self.folder / "model.keras"

    @property
    def worse_model(self) -> Path:
        """The trained weights, where `model` is the starting model because they scored worse."""
        return self.folder / "trained.keras"

    @property
    def curves(self) -> Path:
        return self.folder / "curves.png"

    @property
    def before_after(self) -> Path:
        return self.folder / "before-after.png"

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.npz"

    def open_data(self, input_size: int) -> Mixture:
        """Its datasets, split as it split them."""
        return open_mixture(self.training, input_size, self.splits, may_fold=not self.training.architecture)

    def leave_outdated_start(self) -> Path | None:
        """If an upgrade has replaced its shipped starting model, begin again. Gives the checkpoint, set aside."""
        start = self.training.starting_file
        if self.training.start not in SHIPPED or self.training.architecture or not start:
            return None
        if self.inputs.pop(START, None) in (None, sha256(start)):
            return None
        shutil.rmtree(self.cache, ignore_errors=True)
        return set_aside(self.checkpoint) if self.checkpoint.exists() else None

    def hold_to(self, mixture: Mixture) -> None:
        """Record what it learns from or, if that is on record, refuse anything else."""
        sets = {part.path: part for part in mixture.parts if part.path}
        inputs = {
            path: hashlib.sha256(json.dumps([part.prints, part.dataset and part.dataset.subjects]).encode()).hexdigest()
            for path, part in sets.items()
        }
        start = None if self.result else self.training.starting_file
        if start:
            inputs[START] = sha256(start)
        if changed := [name for name in inputs if self.inputs.get(name, inputs[name]) != inputs[name]]:
            raise InputError(f"{changed[0]} has changed since the run in {self.folder} began. Give a new folder.")
        if not self.result:
            self.inputs, self.splits = inputs, {path: part.split.names() for path, part in sets.items()}
            inherited = pictures_seen_by(start) if start else set()
            own = {p.prints[s.name].pixels for p in sets.values() for s in (*p.split.train, *p.split.validation)}
            self.seen = None if inherited is None else sorted(inherited | own)

    def save(self) -> None:
        record = {key: value for key, value in asdict(self).items() if key != "folder"}
        write_json(self.folder / RECORD, {"format_version": FORMAT_VERSION, **record})


def read_run(folder: Path) -> Run | None:
    """The run in `folder`, or None if it holds none."""
    path = folder / RECORD
    if not path.is_file():
        return None
    try:
        record = json.loads(path.read_bytes())
        version = record.pop("format_version")
        if version <= FORMAT_VERSION:
            # Format 1 kept paths as they were typed.
            splits = {str(Path(dataset).resolve()): names for dataset, names in record["splits"].items()}
            return Run(folder, **{**record, "training": Training(**record["training"]), "splits": splits})
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: damaged, or not a keras-iris run ({error}).") from error
    raise InputError(f"{path}: run format {version} is newer than this release reads. Upgrade keras-iris.")


def run_of(model: Path) -> Run | None:
    """The run whose model this is."""
    run = read_run(model.parent)
    return run if run and model in (run.model, run.worse_model) else None


def pictures_seen_by(model: Path, at_hand: Sequence[Part] = ()) -> set[str] | None:
    """The fingerprints of the photographs that a float model has learned from, or None if that cannot be told."""
    if read_spec(model).provenance.get("rendered_only"):
        return set()
    run = run_of(model)
    if run and not run.inputs:
        return _seen_by_format_1(run, at_hand)
    return set(run.seen) if run and run.seen is not None else None


def _seen_by_format_1(run: Run, at_hand: Sequence[Part]) -> set[str] | None:
    """It kept only names. They are looked up in a set that has them all, or else where the set then was."""
    start = run.training.first_weights if run.training.architecture else run.training.start
    seen = set() if start in ("", *SHIPPED) else pictures_seen_by(Path(start)) if Path(start).is_file() else None
    for path, sides in run.splits.items():
        names = {*sides["train"], *sides["validation"]}
        sets = [part.prints for part in at_hand if names <= part.prints.keys()]
        if not sets and Path(path).exists():
            sets = [fingerprints([sample for sample in open_dataset(path).samples if sample.name in names])]
        if seen is None or not sets or not names <= sets[0].keys():
            return None
        seen |= {sets[0][name].pixels for name in names}
    return seen


def open_run(folder: Path, training: Training) -> Run:
    """A new run in a new or empty folder, or the run there if it has the same settings."""
    run = read_run(folder)
    if run is None:
        claim_folder(folder)
        return Run(folder, training)
    # Format 1 stored the defaults of its day, which a setting that is left open now stands for.
    before, now = asdict(run.training), asdict(training)
    if changed := [
        f"{key} was {before[key]}"
        for key in now
        if now[key] != before[key] and not (now[key] is None and not run.inputs)
    ]:
        raise InputError(f"{folder} holds a run with other settings ({'; '.join(changed)}). Give a new folder.")
    return run

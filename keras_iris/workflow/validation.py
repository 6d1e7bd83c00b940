"""Converted models against their float parent: the figures, the verdict and the report."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from keras_iris.conversion.calibration import calibration_windows
from keras_iris.conversion.convert import Windows
from keras_iris.conversion.diagnosis import noisiest_layers, undelegated_ops
from keras_iris.data.audit import require_sound
from keras_iris.data.dataset import open_dataset
from keras_iris.data.sample import Sample
from keras_iris.data.splits import restore_split
from keras_iris.errors import InputError
from keras_iris.files import claim_folder, write_json
from keras_iris.progress import SILENT, Progress
from keras_iris.recipe import Gate
from keras_iris.runtime.model_file import is_tflite, model_path, read_spec, sha256
from keras_iris.runtime.network import KerasNetwork, TFLiteNetwork
from keras_iris.training.mixture import spread
from keras_iris.training.runs import run_of
from keras_iris.validation.comparison import compare, summarise
from keras_iris.validation.gate import failures
from keras_iris.validation.report import write_report

PROBE_IMAGES = 24


@dataclass(frozen=True)
class Verdict:
    figures: dict[str, Any]
    """As in report.json."""

    @property
    def passed(self) -> bool:
        return not self.reasons

    @property
    def reasons(self) -> list[str]:
        return [f"{model['precision']}: {reason}" for model in self.figures["models"] for reason in model["failures"]]


@dataclass(frozen=True)
class Trial:
    """What converted models are judged against."""

    parent: Path
    reference: KerasNetwork
    samples: Sequence[Sample]
    data: str
    """Says which images those are."""
    gate: Gate = field(default_factory=Gate)
    images: bool = True


def validate(
    float_model: str | Path,
    converted: Sequence[str | Path],
    dataset: str | Path,
    out: str | Path,
    gate: Gate | None = None,
    images: bool = True,
    progress: Progress = SILENT,
) -> Verdict:
    """Write report.html and report.json into the new or empty folder `out`.

    If the float model's run trained on `dataset`, only that run's test split is used; otherwise all of it.
    """
    parent, paths = model_path(float_model, ".keras"), [model_path(model) for model in converted]
    for path in paths:
        read_spec(path)
        if not is_tflite(path):
            raise InputError(f"{path}: this needs a converted model, a .tflite file.")
    reference, opened, run = KerasNetwork.load(parent), open_dataset(dataset), run_of(parent)
    stored = run.splits.get(str(Path(dataset).resolve())) if run else None
    samples = restore_split(opened, stored).test if stored else opened.samples
    data = f"the test split of {opened.name}" if stored else f"all of {opened.name}"
    if not stored and any(part["name"] == opened.name for part in reference.spec.provenance.get("trained_on", [])):
        data += ", though the model was trained on a set of that name, whose split is not beside it"
    progress.say(f"Validating on {data}.")
    require_sound(samples)
    claim_folder(Path(out))
    return judge(Trial(parent, reference, samples, data, gate or Gate(), images), paths, Path(out), None, progress)


def judge(trial: Trial, paths: Sequence[Path], out: Path, calibration: Windows | None, progress: Progress) -> Verdict:
    networks = [TFLiteNetwork(path) for path in paths]
    all_pairs = compare(trial.reference, networks, trial.samples, progress)
    parent_hash, models = sha256(trial.parent), []
    for path, network, pairs in zip(paths, networks, all_pairs, strict=True):
        stranger = network.spec.parent_sha256 != parent_hash
        reasons = [f"It was made from another float model than {trial.parent.name}."] if stranger else []
        models.append(
            {
                "file": path.name.lstrip("."),
                "precision": network.spec.precision,
                "quantisation_aware": network.spec.provenance.get("quantisation_aware", False),
                "bytes": path.stat().st_size,
                "sha256": sha256(path),
                "failures": reasons + failures(pairs, trial.gate),
                "undelegated_ops": undelegated_ops(path),
                **summarise(pairs),
            }
        )
    precisions = [network.spec.precision for network in networks]
    figures = {
        "passed": not any(model["failures"] for model in models),
        "data": trial.data,
        "images": len(trial.samples),
        "gate": asdict(trial.gate),
        "float_model": {
            "file": trial.parent.name,
            "architecture": trial.reference.spec.architecture,
            "bytes": trial.parent.stat().st_size,
            "sha256": parent_hash,
        },
        "models": models,
        "noisiest_layers": _layers(trial, calibration) if "int8" in precisions else [],
    }
    focus = precisions.index("int8") if "int8" in precisions else 0
    run = run_of(trial.parent)
    shown = (trial.reference, networks[focus])
    write_report(out / "report.html", figures, all_pairs[focus], shown, run.curves if run else None, trial.images)
    write_json(out / "report.json", figures)
    return Verdict(figures)


def _layers(trial: Trial, calibration: Windows | None) -> list[dict[str, Any]]:
    held_out = calibration_windows(trial.reference, spread(trial.samples, PROBE_IMAGES))
    return noisiest_layers(trial.reference.model, held_out if calibration is None else calibration, held_out)

"""From a float model to converted ones that have passed the gate."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from keras_iris.conversion.calibration import calibration_windows
from keras_iris.conversion.convert import Windows, write_tflite
from keras_iris.data.audit import require_sound
from keras_iris.errors import InputError
from keras_iris.files import claim_folder
from keras_iris.progress import SILENT, Progress
from keras_iris.recipe import Gate, Quantisation, Training
from keras_iris.runtime.model_file import model_path
from keras_iris.runtime.network import KerasNetwork, TFLiteNetwork
from keras_iris.training.batches import stream_of
from keras_iris.training.mixture import Mixture, open_mixture, spread
from keras_iris.training.runs import run_of
from keras_iris.validation.comparison import compare
from keras_iris.validation.gate import failures
from keras_iris.workflow.validation import Trial, Verdict, judge

MOST_VALIDATION_IMAGES, MOST_QAT_IMAGES = 500, 4000


def export(
    model: str | Path,
    out: str | Path,
    datasets: Sequence[str | Path] = (),
    quantisation: Quantisation | None = None,
    gate: Gate | None = None,
    images: bool = True,
    progress: Progress = SILENT,
) -> Verdict:
    """Convert a `.keras` model into the new or empty folder `out`, and judge it on a test split.

    `datasets` default to those of the model's run or, for a model that has seen nothing else, to rendered eyes.
    """
    parent = model_path(model, ".keras")
    reference, run = KerasNetwork.load(parent), run_of(parent)
    provenance = reference.spec.provenance
    if datasets:
        training = Training(tuple(str(Path(dataset).resolve()) for dataset in datasets), rendered_images=0)
    elif run:
        training = run.training
    elif provenance.get("rendered_only"):
        training = Training(seed=provenance["seed"] + 1)
    else:
        raise InputError(f"{parent} is not in its run's folder, so give the dataset to calibrate and judge it on.")
    mixture = open_mixture(training, reference.spec.input_size, run.splits if run else {}, progress)
    require_sound(sample for part in mixture.parts for sample in part.files)
    claim_folder(Path(out))
    return quantise(parent, mixture, Path(out), quantisation or Quantisation(), gate or Gate(), images, progress)


def quantise(
    parent: Path, mixture: Mixture, out: Path, settings: Quantisation, gate: Gate, images: bool, progress: Progress
) -> Verdict:
    reference = KerasNetwork.load(parent)
    data = "the test split of " + " and ".join(part.name for part in mixture.judged)
    trial = Trial(parent, reference, mixture.test, data, gate, images)
    calibration = calibration_windows(reference, mixture.training_spread(settings.calibration_images))
    # Hidden until judged, so that a run killed before the verdict leaves nothing that looks as if it had passed.
    names = {p: "model.tflite" if p == "int8" else f"model-{p}.tflite" for p in settings.precisions}
    candidates = {precision: out / f".{name}" for precision, name in names.items()}
    for precision, path in progress.track("Converting", candidates.items(), len(candidates)):
        write_tflite(reference.model, reference.spec, parent, path, precision, calibration)
    if "int8" in candidates:
        _retrain_if_needed(trial, candidates["int8"], mixture, calibration, settings, progress)

    verdict = judge(trial, list(candidates.values()), out, calibration, progress)
    for model in verdict.figures["models"]:
        precision = model["precision"]
        candidates[precision].replace(out / (f"rejected-{precision}.tflite" if model["failures"] else names[precision]))
    return verdict


def _retrain_if_needed(
    trial: Trial, path: Path, mixture: Mixture, calibration: Windows, settings: Quantisation, progress: Progress
) -> None:
    """Decided on the validation split, so that the test split gives its verdict once."""
    if settings.qat == "never":
        return
    reference = trial.reference
    if settings.qat == "auto":
        (pairs,) = compare(
            reference, [TFLiteNetwork(path)], spread(mixture.validation, MOST_VALIDATION_IMAGES), progress
        )
        reasons = failures(pairs, trial.gate)
        if not reasons:
            return
        progress.say(f"Plain int8 fails on the validation split, so it is trained further. {' '.join(reasons)}")
    from keras_iris.conversion.qat import train_aware  # tfmot is slow to import, and seldom needed.

    parts = (
        replace(p, split=replace(p.split, train=tuple(spread(p.split.train, MOST_QAT_IMAGES)))) for p in mixture.parts
    )
    with tempfile.TemporaryDirectory(prefix=".cache-", dir=path.parent) as cache:
        stream = stream_of(Mixture(tuple(parts)), reference.model, Training(batch_size=16), Path(cache), progress)
        student = train_aware(
            reference.model, calibration, lambda step: stream.batch(step)[0], settings.qat_steps, progress
        )
    spec = replace(reference.spec, provenance={**reference.spec.provenance, "quantisation_aware": True})
    write_tflite(student, spec, trial.parent, path, "int8", calibration)

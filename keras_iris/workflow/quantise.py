"""From a float model to converted ones that have passed the gate."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from keras_iris.conversion.calibration import calibration_windows
from keras_iris.conversion.convert import Windows, converted, write_tflite
from keras_iris.conversion.qat_layers import qat_obstacle
from keras_iris.conversion.standalone import write_standalone
from keras_iris.conversion.standalone_graph import can_stand_alone
from keras_iris.data.sample import spread
from keras_iris.errors import InputError
from keras_iris.files import claim_folder, exclusively
from keras_iris.models.architectures import ARCHITECTURES
from keras_iris.progress import SILENT, Progress
from keras_iris.recipe import Gate, Quantisation
from keras_iris.runtime.model_file import model_path, read_spec
from keras_iris.runtime.network import KerasNetwork
from keras_iris.training.mixture import Mixture, dataset_part, rendered_part
from keras_iris.training.runs import run_of
from keras_iris.training.stream import stream_of
from keras_iris.validation.comparison import compare
from keras_iris.validation.evidence import ENOUGH_PICTURES, Evidence
from keras_iris.validation.finders import finders_for
from keras_iris.validation.gate import Verdict, judge_pairs
from keras_iris.validation.judging import Trial, judge
from keras_iris.workflow.validation import trial_of

RENDERED_IMAGES, MOST_QAT_IMAGES, QAT_BATCH = 2000, 4000, 16
SET_ASIDE = {"failed": "rejected", "too few to judge": "unjudged"}
"""How a file that did not pass is named."""


def export(
    model: str | Path,
    out: str | Path,
    datasets: Sequence[str | Path] = (),
    quantisation: Quantisation | None = None,
    gate: Gate | None = None,
    images: bool = True,
    progress: Progress = SILENT,
    also: Sequence[str | Path] = (),
    standalone: bool = False,
) -> Verdict:
    """Convert a float model to TFLite, and judge the result.

    Args:
        model: a `.keras` file or a shipped name.
        out: a new or an empty folder.
        datasets: to calibrate and judge on. The default is those of the model's run or, for a model that has seen
            nothing else, rendered eyes.
        quantisation, gate: other settings than the default ones.
        images: show the worst disagreements in the report.
        progress: told how far the job is.
        also: more pictures, videos or folders to compare the models on.
        standalone: also write model-standalone.tflite, which needs no code of ours.

    Example:
        >>> export("runs/mine/model.keras", "exported").passed
    """
    parent = model_path(model, ".keras")
    quantisation = quantisation or Quantisation()
    if standalone and (obstacle := standalone_obstacle(parent, quantisation)):
        raise InputError(obstacle)
    mixture = _data_for(parent, [str(Path(dataset).resolve()) for dataset in datasets])
    for part in mixture.parts:
        if part.dataset:
            progress.say(part.summary)
    trial = trial_of(parent, mixture.judged, also, gate or Gate(), images)
    require_convertible(trial.reference, quantisation, progress)
    with exclusively(Path(out)):
        claim_folder(Path(out))
        return quantise(trial, mixture, Path(out), quantisation, standalone, progress)


def require_convertible(network: KerasNetwork, settings: Quantisation, progress: Progress) -> None:
    """Name any layer that would stop the work, before time is spent on it."""
    if network.spec.architecture not in ARCHITECTURES:
        converted(network.model, "float32")
    if "int8" in settings.precisions and settings.qat != "never" and (obstacle := qat_obstacle(network.model)):
        if settings.qat == "always":
            raise InputError(obstacle)
        progress.say(f"{obstacle} So only plain int8 will be tried.")


def standalone_obstacle(parent: Path, settings: Quantisation) -> str | None:
    if "int8" not in settings.precisions:
        return "A standalone file is made from the int8 one, so it needs int8 among the precisions."
    return (
        None
        if can_stand_alone(read_spec(parent))
        else "A standalone file needs a model with mask, pupil and limbus maps, and a standardised grey input."
    )


def quantise(
    trial: Trial, mixture: Mixture, out: Path, settings: Quantisation, standalone: bool, progress: Progress
) -> Verdict:
    reference = trial.reference
    calibration = calibration_windows(reference, mixture.training_spread(settings.calibration_images))
    # Hidden until judged, so that a run killed before the verdict leaves nothing that looks as if it had passed.
    names = {p: "model.tflite" if p == "int8" else f"model-{p}.tflite" for p in settings.precisions}
    candidates = {precision: out / f".{name}" for precision, name in names.items()}
    for precision, path in progress.track("Converting", candidates.items(), len(candidates)):
        write_tflite(reference.model, reference.spec, trial.parent, path, precision, calibration)
    if "int8" in candidates and _needs_retraining(trial, candidates["int8"], mixture, settings, progress):
        _retrain(trial, candidates["int8"], mixture, calibration, settings.qat_steps, progress)
    if standalone:
        names["standalone"], candidates["standalone"] = "model-standalone.tflite", out / ".model-standalone.tflite"
        write_standalone(candidates["int8"], candidates["standalone"])

    verdict = judge(trial, list(candidates.values()), out, calibration, progress)
    for precision, name in names.items():
        mark = SET_ASIDE.get(verdict.models[name].outcome)
        candidates[precision].replace(out / (f"{mark}-{precision}.tflite" if mark else name))
    return verdict


def _data_for(parent: Path, datasets: list[str]) -> Mixture:
    spec, run = read_spec(parent), run_of(parent)
    if datasets:
        seed, stored = (run.training.seed, run.splits) if run else (0, {})
        return Mixture(tuple(dataset_part(path, 1 / len(datasets), seed, stored) for path in datasets))
    if run:
        return run.open_data(spec.input_size)
    if spec.provenance.get("rendered_only"):
        return Mixture((rendered_part(RENDERED_IMAGES, 1, spec.provenance["seed"] + 1, spec.input_size),))
    raise InputError(f"{parent} is not in its run's folder, so give the dataset to calibrate and judge it on.")


def _needs_retraining(trial: Trial, path: Path, mixture: Mixture, settings: Quantisation, progress: Progress) -> bool:
    """A rehearsal of the gate without the test pictures, so that those give their verdict once."""
    if settings.qat != "auto" or qat_obstacle(trial.reference.model):
        return settings.qat == "always"
    rehearsal = Evidence()
    for part in mixture.judged:
        rehearsal.add(spread(part.split.validation, ENOUGH_PICTURES), part.prints, part.name, "", unseen=True)
        rehearsal.top_up(part.split.train, part.prints, part.name, "")
    (pairs,) = compare(finders_for(trial.reference, [path]), rehearsal.cases, progress)
    judgement = judge_pairs(pairs, trial.gate)
    if judgement.outcome == "failed":
        progress.say(f"Plain int8 fails a rehearsal, so it is trained further. {' '.join(judgement.reasons)}")
    return judgement.outcome == "failed"


def _retrain(trial: Trial, path: Path, mixture: Mixture, calibration: Windows, steps: int, progress: Progress) -> None:
    from keras_iris.conversion.qat import train_aware  # tfmot is slow to import, and seldom needed.

    reference = trial.reference
    parts = (
        replace(p, split=replace(p.split, train=tuple(spread(p.split.train, MOST_QAT_IMAGES)))) for p in mixture.parts
    )
    with tempfile.TemporaryDirectory(prefix=".cache-", dir=path.parent) as cache:
        stream = stream_of(Mixture(tuple(parts)), reference, QAT_BATCH, 0, Path(cache), progress)
        student = train_aware(reference, calibration, lambda step: stream.batch(step)[0], steps, progress)
    spec = replace(reference.spec, provenance={**reference.spec.provenance, "quantisation_aware": True})
    write_tflite(student, spec, trial.parent, path, "int8", calibration)

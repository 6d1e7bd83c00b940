"""From datasets to a float model: check, prepare, fit, choose thresholds, and keep the better of new and old."""

import math
import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from keras_iris.data.contact_sheet import write_contact_sheet
from keras_iris.data.sample import spread
from keras_iris.errors import InputError
from keras_iris.evaluation.scoring import evaluate
from keras_iris.files import exclusively
from keras_iris.models.architectures import build_model, write_model
from keras_iris.models.transplant import transplant
from keras_iris.progress import SILENT, Progress
from keras_iris.recipe import Training
from keras_iris.runtime import Segmenter
from keras_iris.runtime.model_file import read_spec, sha256
from keras_iris.runtime.network import KerasNetwork
from keras_iris.runtime.spec import MAPS, SCORES, ModelSpec
from keras_iris.training.before_after import MOST_SHOWN, BeforeAfter, in_words, is_worse
from keras_iris.training.curves import draw_curves, log_round
from keras_iris.training.devices import Devices, find_devices
from keras_iris.training.fit import Fit, Learner, Round, fit
from keras_iris.training.folds import FOLD_BATCH_SHARE, FOLD_STEP_SHARE, FOLDS, folds_of
from keras_iris.training.mixture import Mixture, Part
from keras_iris.training.runs import Run, open_run
from keras_iris.training.stream import stream_of
from keras_iris.training.targets import VALIDATION_IMAGES, plain_examples
from keras_iris.training.thresholds import fitted_thresholds

import keras  # isort: skip  # After keras_iris.models, which loads it quietly.

MOUNTING_IMAGES = 15


def train(
    training: Training,
    out: str | Path,
    progress: Progress = SILENT,
    devices: Devices | None = None,
    check: Callable[[Mixture], None] | None = None,
) -> Run:
    """Fine-tune a model, or train a new one.

    Args:
        training: the datasets and settings.
        out: a new or an empty folder. Given that of an unfinished run, it resumes; a finished run is left as it is.
        progress: told how far the job is.
        devices: where to train. The default is every GPU, or else the CPU.
        check: called with the data before any training, which it may refuse by raising.

    Example:
        >>> run = train(Training(datasets=("my-eyes",)), "runs/mine")
        >>> Segmenter(run.model).segment("photos/eye.png")
    """
    with exclusively(Path(out)):
        run = open_run(Path(out), training)
        if run.result is None:
            _finish(run, progress, devices or find_devices(), check)
        else:
            if run.inputs:
                run.hold_to(run.open_data(read_spec(run.model).input_size))
            progress.say(f"{out} has finished training already, and is left as it is.")
        shutil.rmtree(run.cache, ignore_errors=True)
        run.checkpoint.unlink(missing_ok=True)
    return run


def _finish(run: Run, progress: Progress, devices: Devices, check: Callable[[Mixture], None] | None) -> None:
    training = run.training
    keras.utils.set_random_seed(training.seed)
    start = _starting_network(training, MAPS, SCORES)
    mixture = run.open_data(start.spec.input_size)
    for part in mixture.parts:
        if part.dataset:
            progress.say(part.summary)
            if not any(sample.annotation for sample in part.dataset.samples):
                raise InputError(
                    f"{part.path}: has no masks or outlines to train on. To make some, run keras-iris label."
                )
    _require_outputs_to_teach(mixture, start.spec)
    if check:
        check(mixture)
    if training.architecture and not training.uses_rendered:
        start = _starting_network(training, _labelled_maps(mixture), ())
    if kept := run.leave_outdated_start():
        progress.say(f"This release has a new starting model, so training starts again. Its checkpoint is now {kept}.")
    run.hold_to(mixture)
    run.save()
    write_contact_sheet([s for part in mixture.judged for s in spread(part.split.train, 48)], run.folder / "labels.png")

    progress.say(f"Training on {devices.description}. Check the labels in {run.folder / 'labels.png'}.")
    job = _job(run, start, mixture, devices, progress)

    def on_round(history: list[Round]) -> None:
        log_round(history[-1], run.folder / "tensorboard")
        draw_curves(history, run.curves)

    learner = Learner(start.model, job)
    history = fit(learner, job, progress, on_round)
    draw_curves(history, run.curves)
    trained = KerasNetwork(learner.model, replace(job.stream.spec, provenance=_provenance(training, mixture)))
    trained.spec = replace(trained.spec, thresholds=fitted_thresholds(trained, job.validation, job.keeps_best))
    if training.architecture:
        score = evaluate(Segmenter(trained), spread(mixture.validation, VALIDATION_IMAGES), progress).overall
        result = {"validation_iou": score, "starting_validation_iou": None, "kept_starting_model": False}
        write_model(trained.model, trained.spec, run.model)
        progress.say(f"Validation IoU: {score:.3f}.")
    else:
        figures = _before_and_after(run, trained, start, mixture, job, progress)
        result = _keep_the_better(run, trained, start, figures, not mixture.validation, progress)
    run.result = result | {"history": [asdict(entry) for entry in history]}
    run.save()


def _job(run: Run, start: KerasNetwork, mixture: Mixture, devices: Devices, progress: Progress) -> Fit:
    training: Any = run.training.sized_for(mixture.photographs)
    # The views are grey, so a model that took colour learns to take grey, and is given that from now on.
    network = KerasNetwork(
        start.model, replace(start.spec, colour="luma-as-rgb") if start.spec.channels == 3 else start.spec
    )
    turns = [0 if training.architecture else _mounting(start, part) for part in mixture.parts]
    stream = stream_of(mixture, network, training.batch_size, training.seed, run.cache, progress, turns)
    watched = mixture.validation or [sample for part in mixture.judged for sample in part.split.train]
    validation = plain_examples(spread(watched, VALIDATION_IMAGES), network.spec, stream.cells)
    settings = (training.steps, training.learning_rate, devices, run.checkpoint, training.optimiser)
    # A user's own model may be untrained, with nothing worth holding on to.
    holds = not training.architecture and bool(start.spec.scores or start.spec.provenance)
    return Fit(stream, validation, *settings, keeps_best=bool(mixture.validation), holds=holds)


def _before_and_after(
    run: Run, trained: KerasNetwork, start: KerasNetwork, mixture: Mixture, job: Fit, progress: Progress
) -> dict[str, Any]:
    """On the validation split or, where there is none, on each fold of the pictures by a model trained on the rest."""
    story = BeforeAfter(start)
    if mixture.validation:
        story.add(trained, spread(mixture.validation, VALIDATION_IMAGES), MOST_SHOWN, progress)
    else:
        folds = [folds_of(part, run.training.seed) if part.dataset else [[]] * FOLDS for part in mixture.parts]
        shorter = replace(job, steps=math.ceil(FOLD_STEP_SHARE * job.steps), fewest_rounds=1)
        stream = replace(job.stream, batch_size=math.ceil(FOLD_BATCH_SHARE * job.stream.batch_size))
        learner = Learner(start.model, shorter)
        for number, aside in enumerate(zip(*folds, strict=True), 1):
            progress.say(f"Judging it, on fold {number} of {FOLDS}.")
            sources = [
                replace(source, pictures=sorted(set(range(len(source.store))) - set(held)))
                for source, held in zip(job.stream.sources, aside, strict=True)
            ]
            rehearsal = replace(
                shorter, stream=replace(stream, sources=sources), checkpoint=run.cache / f"fold-{number}.npz"
            )
            fit(learner, rehearsal, progress, lambda history: None)
            samples = [
                part.split.train[index] for part, held in zip(mixture.parts, aside, strict=True) for index in held
            ]
            story.add(KerasNetwork(learner.model, trained.spec), samples, 2, progress)
    story.draw(run.before_after)
    return story.figures("the validation split" if mixture.validation else f"by {FOLDS} folds", trained, progress)


def _starting_network(training: Training, outputs: tuple[str, ...], scores: tuple[str, ...]) -> KerasNetwork:
    earlier = KerasNetwork.load(path) if (path := training.starting_file) else None
    if earlier and not training.architecture:
        return earlier
    weights = Path(training.encoder_weights) if training.encoder_weights else None
    model = build_model(training.architecture, outputs, scores, training.input_size or None, weights)
    if earlier:
        transplant(earlier.model, model, (earlier.spec.outputs, earlier.spec.scores) == (outputs, scores))
    return KerasNetwork(model, ModelSpec(training.architecture, model.input_shape[1], outputs, scores, bool(scores)))


def _labelled_maps(mixture: Mixture) -> tuple[str, ...]:
    """A new model must not have outputs that nothing teaches."""
    taught = {name for sample in mixture.training_spread(60) for name in sample.load()[1].maps}
    if not taught - {"opening"}:
        raise InputError(
            "These sets label no iris or pupil, so a new model needs rendered eyes too: raise rendered_share."
        )
    return tuple(name for name in MAPS if name in taught)


def _require_outputs_to_teach(mixture: Mixture, spec: ModelSpec) -> None:
    for part in mixture.judged:
        labelled = {name for sample in spread(part.split.train, 20) for name in sample.load()[1].maps}
        if labelled and not labelled & set(spec.outputs):
            raise InputError(f"{part.name} labels only {', '.join(sorted(labelled))}, which the model does not give.")


def _mounting(start: KerasNetwork, part: Part) -> int:
    """How the set's camera is turned. The runtime stands each eye upright, so training must do so too."""
    if not (part.dataset and start.spec.scores):
        return 0
    segmenter = Segmenter(start)
    eyes = (segmenter.segment(sample.image) for sample in spread(part.split.train, MOUNTING_IMAGES))
    return Counter([0, *(eye.turn for eye in eyes if eye)]).most_common(1)[0][0]


def _provenance(training: Training, mixture: Mixture) -> dict[str, Any]:
    """Model files get passed on, so this holds no paths and no names of images or people."""
    training = training.sized_for(mixture.photographs)
    earlier = training.starting_file
    inherits_photographs = earlier and not read_spec(earlier).provenance.get("rendered_only")
    return {
        "trained_on": [{"name": part.name, "images": len(part.split.train)} for part in mixture.parts],
        "rendered_only": not (training.datasets or inherits_photographs),
        "started_from_sha256": earlier and sha256(earlier),
        **{key: getattr(training, key) for key in ("steps", "batch_size", "learning_rate", "seed")},
        "keras": keras.__version__,
    }


def _keep_the_better(
    run: Run, trained: KerasNetwork, start: KerasNetwork, figures: dict[str, Any], by_folds: bool, progress: Progress
) -> dict[str, Any]:
    (before, after), kept_start = figures["iou"], is_worse(figures, by_folds)
    write_model(trained.model, trained.spec, run.worse_model if kept_start else run.model)
    progress.say(" ".join(in_words(figures)))
    if kept_start:
        write_model(start.model, start.spec, run.model)
        progress.say(f"Training made it worse, so {run.model} is the starting model. Its result is {run.worse_model}.")
    return {
        "validation_iou": after,
        "starting_validation_iou": before,
        "kept_starting_model": kept_start,
        "before_after": figures,
    }

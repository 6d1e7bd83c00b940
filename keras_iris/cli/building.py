"""The commands that need the `train` extra."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import argument, option

from keras_iris.cli.terminal import Terminal
from keras_iris.cli.using import OUT, PATH
from keras_iris.errors import InputError
from keras_iris.quiet import load_keras
from keras_iris.recipe import PRECISIONS, Gate, Quantisation, Recipe, Training, recipe_for

if TYPE_CHECKING:
    from keras_iris.workflow import Verdict

Command = Callable[..., None]
EXIT_STATUS = {"passed": 0, "failed": 1, "too few to judge": 3}

SOURCES = argument("sources", type=PATH, nargs=-1, required=True)
RUN_FOLDER = option("--out", type=PATH, required=True, help="A new or an empty folder, or an unfinished run to resume.")
TRAINING_OPTIONS = (
    option("--model", help="The model to fine-tune: a shipped name or a .keras file."),
    option("--from-scratch", help="Train this architecture: irunet-mobile, irunet, mobilenet-unet or kartaloi."),
    option("--input-size", type=int, help="From scratch only."),
    option("--encoder-weights", type=click.Path(), help="A local copy of MobileNetV2's model.safetensors."),
    option("--steps", type=int, help="By default it follows the size of the set."),
    option("--batch-size", type=int, help=f"Default: {Training.batch_size}."),
    option("--learning-rate", type=float, help="By default it follows the size of the set."),
    option("--rendered-share", type=float, help="Of each batch. By default it follows the size of the set."),
    option("--seed", type=int, help="Decides the split, the batches and the first weights."),
)
PRECISION = option(
    "--precision", type=click.Choice([*PRECISIONS, "all"]), multiple=True, help="May be repeated. Default: int8."
)
QAT = option(
    "--qat/--no-qat", default=None, help="Quantisation-aware training. Default: only if plain int8 fails a rehearsal."
)
LIMITS = {
    "mean_iou_drop": ("--max-drop", "Of mean IoU."),
    "lost_share": ("--max-lost", "Share of eyes lost or invented."),
    "harmed_share": ("--max-harmed", "Share of good images that get worse."),
    "median_agreement": ("--min-agreement", "Median IoU of each region with float's."),
    "median_shift": ("--max-shift", "Median shift of each outline, in limbus radii."),
    "strayed_share": ("--max-strayed", "Share of pictures in which an output is far from float's."),
}


def training_options(command: Command) -> Command:
    for add_option in reversed(TRAINING_OPTIONS):
        command = add_option(command)
    return command


def judging_options(command: Command) -> Command:
    for limit, (flag, meaning) in reversed(LIMITS.items()):
        command = option(flag, limit, type=float, help=f"{meaning} Default: {getattr(Gate, limit)}.")(command)
    also = "More pictures, videos or folders to compare the models on. They need no labels. May be repeated."
    command = option("--also", type=PATH, multiple=True, help=also)(command)
    return option("--images/--no-images", default=True, help="Show the worst disagreements in the report.")(command)


@click.command()
@SOURCES
@RUN_FOLDER
@training_options
@PRECISION
@QAT
@judging_options
def pipeline(
    sources: tuple[Path, ...],
    out: Path,
    precision: tuple[str, ...],
    qat: bool | None,
    images: bool,
    also: tuple[Path, ...],
    **options: Any,
) -> None:
    """Train, quantise and validate: model.keras, model.tflite, model-standalone.tflite and report.html.

    SOURCES are one or more datasets, or one recipe.
    """
    recipe, limits = recipe_for(*sources), {limit: options.pop(limit) for limit in LIMITS}
    recipe = Recipe(
        _training(recipe.training, **options),
        _quantisation(recipe.quantisation, precision, qat),
        _changed(recipe.gate, **limits),
    )
    load_keras()
    from keras_iris import workflow

    with Terminal() as terminal:
        verdict = workflow.pipeline(recipe, out, images, terminal, also)
    _announce(verdict, out)


@click.command()
@SOURCES
@RUN_FOLDER
@training_options
def train(sources: tuple[Path, ...], out: Path, **options: Any) -> None:
    """Fine-tune the shipped model on your own images, or train a new one.

    SOURCES are one or more datasets, or one recipe.
    """
    training = _training(recipe_for(*sources).training, **options)
    load_keras()
    from keras_iris.training import train as trainer

    with Terminal() as terminal:
        run = trainer.train(training, out, terminal)
    print(f"The model is {run.model}")


@click.command()
@argument("model")
@argument("datasets", type=PATH, nargs=-1)
@OUT
@PRECISION
@QAT
@option("--standalone", is_flag=True, help="Also write model-standalone.tflite, which needs no code of ours.")
@judging_options
def export(
    model: str,
    datasets: tuple[Path, ...],
    standalone: bool,
    out: Path,
    precision: tuple[str, ...],
    qat: bool | None,
    images: bool,
    also: tuple[Path, ...],
    **limits: float | None,
) -> None:
    """Convert a float model to TFLite, and keep what passes the gate.

    MODEL is a .keras file or a shipped name. It is calibrated and judged on DATASETS, by default its run's own.
    """
    settings, gate = _quantisation(Quantisation(), precision, qat), _changed(Gate(), **limits)
    load_keras()
    from keras_iris import workflow

    with Terminal() as terminal:
        verdict = workflow.export(model, out, datasets, settings, gate, images, terminal, also, standalone)
    _announce(verdict, out)


@click.command()
@argument("float_model")
@argument("converted", nargs=-1, required=True)
@option("--data", type=PATH, required=True, help="A dataset, with or without labels.")
@OUT
@judging_options
def validate(
    float_model: str,
    converted: tuple[str, ...],
    data: Path,
    out: Path,
    images: bool,
    also: tuple[Path, ...],
    **limits: float | None,
) -> None:
    """Compare converted models with their float parent.

    FLOAT_MODEL is a .keras file, and CONVERTED are the .tflite files made from it. A shipped name does for either.
    """
    gate = _changed(Gate(), **limits)
    load_keras()
    from keras_iris import workflow

    with Terminal() as terminal:
        verdict = workflow.validate(float_model, converted, data, out, gate, images, terminal, also)
    _announce(verdict, out)


def _changed[Settings: (Training, Quantisation, Gate)](settings: Settings, **options: Any) -> Settings:
    return replace(settings, **{name: value for name, value in options.items() if value is not None})


def _training(settings: Training, model: str | None, from_scratch: str | None, **options: Any) -> Training:
    if model and from_scratch:
        raise InputError("Give --model or --from-scratch, not both.")
    start = {"start": model, "architecture": "", "first_weights": ""} if model else {"architecture": from_scratch}
    return _changed(settings, **start, **options)


def _quantisation(settings: Quantisation, precisions: tuple[str, ...], qat: bool | None) -> Quantisation:
    chosen = PRECISIONS if "all" in precisions else precisions or None
    return _changed(settings, precisions=chosen, qat={True: "always", False: "never", None: None}[qat])


def _announce(verdict: Verdict, out: Path) -> None:
    figures = verdict.figures
    for model in figures["models"]:
        for name, values in model["metrics"].items():
            if name.endswith("_iou"):
                means = f"float {values['float']:.4f}, {model['precision']} {values['quantised']:.4f}"
                print(f"{name[:-4]} IoU on {values['images']} unseen pictures: {means}")
    outcome = f"{verdict.outcome.capitalize()}, on {figures['data']}. See {out / 'report.html'}"
    print("\n".join([*figures["notes"], outcome, *verdict.reasons]))
    sys.exit(EXIT_STATUS[verdict.outcome])

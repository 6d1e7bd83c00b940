"""The commands that run without TensorFlow."""

import sys
from pathlib import Path
from typing import Any, get_args

import click
from click import argument, option

from keras_iris.cli.terminal import Terminal
from keras_iris.files import claim_file, write_json
from keras_iris.measures import IRIS_MM
from keras_iris.runtime import Segmenter
from keras_iris.runtime.measuring import BoundaryMethod
from keras_iris.runtime.model_file import DEFAULT_MODEL
from keras_iris.runtime.spec import MAPS

PATH = click.Path(path_type=Path, readable=False)
"""Unchecked here, because a batch reports a bad file and goes on."""
OUT = option("--out", type=PATH, required=True, help="A new or an empty folder.")
MODEL = option("--model", default=DEFAULT_MODEL, help="irunet-mobile, mobilenet-unet, or a .tflite or .keras file.")
BOUNDARY = option(
    "--boundary", type=click.Choice(get_args(BoundaryMethod)), help="The default is the maps, if the model has them."
)
FLIP = option("--flip", is_flag=True, help="Average with the mirror image, at twice the time.")
OPENING = option("--opening", is_flag=True, help="Also find the eyeball between the lids.")
LEAST_CONFIDENCE = option("--least-confidence", type=float, help="Report eyes down to this. Default: the model's own.")
MEASURES = {"iou": "IoU", "ok": "IoU>=0.8", "dice": "Dice", "e1": "E1", "e2": "E2", "hausdorff": "Hausdorff"}
SHARES = {
    "found": "Images in which an eye is found",
    "hit": "Pupil centres within tolerance",
    "false_eye": "Eyeless images with a false eye",
    "all_eyes_and_no_other": "Images of several eyes with all found and no other",
}


@click.command()
@argument("inputs", type=PATH, nargs=-1, required=True)
@OUT
@MODEL
@BOUNDARY
@FLIP
@OPENING
@LEAST_CONFIDENCE
@option("--overlays/--no-overlays", default=True, help="Draw each picture's results over it.")
@option("--overlay-video", is_flag=True, help="Do so for videos too.")
@option("--polar", is_flag=True, help="Write each iris as a polar strip.")
@option("--quality", is_flag=True, help="Add quality measures to each eye.")
@option("--iris-mm", default=IRIS_MM, help="The iris's width, which is the ruler for the pupil's.")
@option("--frame-rate", type=float, help="For videos without timestamps.")
def segment(inputs: tuple[Path, ...], out: Path, **options: Any) -> None:
    """Find the eyes in pictures, videos and folders of them. A number, such as 0, is a webcam.

    If it is stopped, the same command goes on where it was.
    """
    from keras_iris.batch import Options, segment_files

    with Terminal() as terminal:
        summary = segment_files(inputs, out, Options(**options), terminal)
    print(
        f"Files: {summary.files}. Eyes: {summary.eyes}. Errors: {summary.errors}. Skipped files: {summary.skipped}. "
        f"Pictures with no eye: {summary.misses}. Doubtful eyes: {summary.doubtful}. See {out}"
    )
    sys.exit(1 if summary.errors else 0)


@click.command()
@argument("dataset", type=PATH)
@MODEL
@BOUNDARY
@FLIP
@OPENING
@LEAST_CONFIDENCE
@option("--json", type=PATH, help="A new file for the figures, with each image's.")
@option("--out", type=PATH, help="A new or an empty folder for a page of every picture, the worst first.")
def evaluate(dataset: Path, json: Path | None, out: Path | None, **options: Any) -> None:
    """Score a model on every image of a labelled set.

    DATASET is a folder, or a TOML description of one.
    """
    from keras_iris.data.dataset import open_dataset
    from keras_iris.evaluation import scoring

    if json:
        claim_file(json)
    segmenter, opened = Segmenter(**options), open_dataset(dataset)
    with Terminal() as terminal:
        for note in opened.notes:
            terminal.say(note)
        evaluation = scoring.evaluate(segmenter, opened.samples, terminal, out)
    if json:
        write_json(json, evaluation.to_json())
    means = evaluation.means
    print(f"{opened.name}: {len(evaluation.images)} images")
    if regions := [region for region in MAPS if f"{region}_iou" in means]:
        print(" " * 12 + "".join(f"{title:>11}" for title in MEASURES.values()))
        for region in regions:
            print(f"{region:12}" + "".join(f"{means[f'{region}_{measure}']:11.4f}" for measure in MEASURES))
    if any(sample.exposed for sample in opened.samples) and "exposed_iris" not in segmenter.regions:
        print("This model gives no exposed iris, so those labels are not scored.")
    for name, title in SHARES.items():
        if name in means:
            print(f"{title}: {means[name]:.1%}")
    if evaluation.recognition:
        _print_recognition(evaluation.recognition.to_json())


def _print_recognition(rates: dict[str, Any]) -> None:
    pairs = f"{rates['true_pairs']} true and {rates['impostor_pairs']} impostor pairs"
    print(f"Matching, on {pairs}. Pictures with no code, which count as failed matches: {rates['failed_pictures']}")
    print(
        f"  Equal-error rate: {rates['equal_error_rate']:.2%}" + (f". d': {d:.2f}" if (d := rates["d_prime"]) else "")
    )
    for false, missed in rates["false_non_match_rate_at"].items():
        print(
            f"  False non-matches at {float(false):.2%} false matches:",
            "too few pairs" if missed is None else f"{missed:.2%}",
        )
    false, missed = rates["at_threshold"].values()
    print(f"  At the default threshold: {false:.3%} false matches, {missed:.2%} false non-matches")


@click.command()
@OUT
@option("--count", default=1000, help="How many pictures.")
@option("--seed", default=0)
@option("--size", default=320, help="The longer side, in pixels.")
@option("--identities", default=0, help="Draw only this many different irises, each many times, for matching.")
def render(out: Path, count: int, seed: int, size: int, identities: int) -> None:
    """Draw eyes with exact labels, as a dataset."""
    from keras_iris.data.rendered import render_dataset

    with Terminal() as terminal:
        render_dataset(out, count, seed, size, terminal, identities)
    print(f"Rendered {count} pictures into {out}")

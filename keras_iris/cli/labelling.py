"""The command that starts a dataset."""

from pathlib import Path
from typing import Any

import click
from click import argument, option

from keras_iris.cli.terminal import Terminal
from keras_iris.cli.using import MODEL, OUT, PATH


@click.command()
@argument("inputs", type=PATH, nargs=-1, required=True)
@OUT
@option("--pick", default=30, help="How many pictures to label.")
@option("--format", type=click.Choice(["labelme", "cvat", "masks"]), default="labelme")
@MODEL
def label(inputs: tuple[Path, ...], out: Path, **options: Any) -> None:
    """Pick pictures or frames, and write them with the model's outlines, to be corrected and trained on."""
    from keras_iris.labelling import write_labels

    with Terminal() as terminal:
        done = write_labels(inputs, out, **options, progress=terminal)
    print(
        f"{done.pictures} model-labelled pictures are in {out}. Only a guess: {done.guesses}. No eye found, and so "
        f"unlabelled: {done.unlabelled}. Correct them, then give that folder to keras-iris pipeline."
    )

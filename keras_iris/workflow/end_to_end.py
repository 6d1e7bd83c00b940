"""Train, quantise and validate in one call."""

from pathlib import Path

from keras_iris.errors import InputError
from keras_iris.progress import SILENT, Progress
from keras_iris.recipe import Recipe
from keras_iris.runtime.model_file import read_spec
from keras_iris.training.mixture import open_mixture
from keras_iris.training.train import train
from keras_iris.workflow.quantise import quantise
from keras_iris.workflow.validation import Verdict


def pipeline(recipe: Recipe, out: str | Path, images: bool = True, progress: Progress = SILENT) -> Verdict:
    """Leave model.keras, model.tflite and report.html in `out`. Called again after a kill, it resumes."""
    out = Path(out)
    if any(not path.name.startswith(".") for path in out.glob("*.tflite")):
        raise InputError(
            f"{out} holds a finished run. Give a new folder, or convert its model.keras again with export."
        )
    run = train(recipe.training, out, progress)
    mixture = open_mixture(run.training, read_spec(run.model).input_size, run.splits, SILENT)
    return quantise(run.model, mixture, out, recipe.quantisation, recipe.gate, images, progress)

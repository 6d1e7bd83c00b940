"""Train, quantise and validate in one call."""

from collections.abc import Sequence
from pathlib import Path

from keras_iris.errors import InputError
from keras_iris.files import exclusively
from keras_iris.progress import SILENT, Progress
from keras_iris.recipe import Recipe
from keras_iris.runtime.model_file import model_path, read_spec
from keras_iris.runtime.network import KerasNetwork
from keras_iris.training.mixture import Mixture
from keras_iris.training.train import train
from keras_iris.validation.evidence import FEWEST_PICTURES
from keras_iris.validation.gate import Verdict
from keras_iris.workflow.quantise import quantise, require_convertible, standalone_obstacle
from keras_iris.workflow.validation import evidence_from, trial_of


def pipeline(
    recipe: Recipe, out: str | Path, images: bool = True, progress: Progress = SILENT, also: Sequence[str | Path] = ()
) -> Verdict:
    """Train, convert and judge, leaving model.keras, model.tflite, model-standalone.tflite and report.html.

    Args:
        recipe: the settings, as `recipe_for` gives them.
        out: a new or an empty folder. Given that of a run that was killed, it resumes.
        images: show the worst disagreements in the report.
        progress: told how far the job is.
        also: more pictures, videos or folders to compare the converted model with float on.

    Example:
        >>> pipeline(recipe_for("my-eyes"), "runs/mine").passed
    """

    def require_enough_to_judge(mixture: Mixture) -> None:
        if (count := len(evidence_from(mixture.judged, set(), also).cases)) < FEWEST_PICTURES:
            raise InputError(
                f"There are {count} different pictures, and judging a converted model takes {FEWEST_PICTURES}. "
                "Name more with --also, as pictures or videos without labels, or use train for the float model alone."
            )

    out = Path(out)
    with exclusively(out):
        if any(not path.name.startswith(".") for path in out.glob("*.tflite")):
            raise InputError(
                f"{out} holds a finished run. Give a new folder, or convert its model.keras again with export."
            )
        if not recipe.training.architecture:
            require_convertible(
                KerasNetwork.load(model_path(recipe.training.start, ".keras")), recipe.quantisation, progress
            )
        run = train(recipe.training, out, progress, check=require_enough_to_judge)
        mixture = run.open_data(read_spec(run.model).input_size)
        trial = trial_of(run.model, mixture.judged, also, recipe.gate, images)
        if obstacle := standalone_obstacle(run.model, recipe.quantisation):
            progress.say(f"{obstacle} It is left out.")
        return quantise(trial, mixture, out, recipe.quantisation, not obstacle, progress)

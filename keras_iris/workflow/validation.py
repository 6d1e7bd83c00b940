"""Judging converted files that exist, on pictures that the float model is known not to have seen."""

from collections.abc import Sequence
from pathlib import Path

from keras_iris.data.audit import fingerprints
from keras_iris.data.dataset import open_dataset
from keras_iris.data.splits import Split
from keras_iris.errors import InputError
from keras_iris.files import claim_folder
from keras_iris.progress import SILENT, Progress
from keras_iris.recipe import Gate
from keras_iris.runtime.model_file import is_tflite, model_path, read_spec
from keras_iris.runtime.network import KerasNetwork
from keras_iris.training.before_after import in_words
from keras_iris.training.mixture import Part
from keras_iris.training.runs import pictures_seen_by, run_of
from keras_iris.validation.evidence import Evidence, unseen_among
from keras_iris.validation.gate import Verdict
from keras_iris.validation.judging import Trial, judge
from keras_iris.validation.report import TrainingStory


def validate(
    float_model: str | Path,
    converted: Sequence[str | Path],
    dataset: str | Path,
    out: str | Path,
    gate: Gate | None = None,
    images: bool = True,
    progress: Progress = SILENT,
    also: Sequence[str | Path] = (),
) -> Verdict:
    """Compare converted models with their float parent, and write report.html and report.json.

    Args:
        float_model: a `.keras` file or a shipped name.
        converted: the `.tflite` files that were made from it.
        dataset: with or without labels. Only the labels of pictures that the float model never saw count.
        out: a new or an empty folder.
        gate: other limits than the default ones.
        images: show the worst disagreements in the report.
        progress: told how far the job is.
        also: more pictures, videos or folders to compare the models on.

    Example:
        >>> validate("runs/mine/model.keras", ["runs/mine/model.tflite"], "new-eyes", "checked").passed
    """
    parent, paths = model_path(float_model, ".keras"), [model_path(model) for model in converted]
    if not paths:
        raise InputError("Give at least one converted model.")
    for path in paths:
        read_spec(path)
        if not is_tflite(path):
            raise InputError(f"{path}: this needs a converted model, a .tflite file.")
    opened = open_dataset(dataset)
    whole = Part(opened.name, Split((), (), opened.samples), 1, str(dataset), opened, fingerprints(opened.samples))
    trial = trial_of(parent, [whole], also, gate or Gate(), images)
    progress.say(f"Validating on {' and '.join(trial.evidence.sources)}.")
    claim_folder(Path(out))
    return judge(trial, paths, Path(out), None, progress)


def trial_of(parent: Path, parts: Sequence[Part], also: Sequence[str | Path], gate: Gate, images: bool) -> Trial:
    run = run_of(parent)
    evidence = evidence_from(parts, pictures_seen_by(parent, parts), also)
    story = None
    if run and run.result:
        figures = run.result.get("before_after")
        kept = ["Training made it worse, so the model judged here is the starting one."] * (
            parent == run.model and run.result["kept_starting_model"]
        )
        story = TrainingStory(run.curves, run.before_after, figures, [*in_words(figures), *kept] if figures else kept)
    return Trial(parent, KerasNetwork.load(parent), evidence, gate, images, story)


def evidence_from(parts: Sequence[Part], seen: set[str] | None, also: Sequence[str | Path]) -> Evidence:
    """The test pictures that are not among those `seen`; then, for agreement alone, `also` and the other pictures."""
    evidence, rest = Evidence(), []
    for part in parts:
        split = part.split
        everything = (*split.test, *split.validation, *split.train)
        unseen = unseen_among(everything, part.prints, seen) if part.dataset else {s.name for s in split.test}
        unseen &= {sample.name for sample in split.test}
        evidence.add([s for s in split.test if s.name in unseen], part.prints, part.name, "unseen pictures", True)
        rest.append([sample for sample in everything if sample.name not in unseen])
        if part.dataset:
            evidence.notes.append(
                " ".join([f"{part.name}: {part.dataset.subject_rule}", *split.notes, *part.editing_notes])
            )
    evidence.add_files(also)
    for part, samples in zip(parts, rest, strict=True):
        evidence.top_up(samples, part.prints, part.name, "pictures" if seen is None else "other pictures")
    if seen is None:
        evidence.notes.append("No run beside the float model tells which pictures taught it, so none counts as unseen.")
    return evidence

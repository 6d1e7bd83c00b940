"""Everything that decides how a model is trained, quantised and judged. A recipe file holds it as TOML."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal

from keras_iris.errors import InputError
from keras_iris.runtime.model_file import DEFAULT_MODEL, SHIPPED, model_path
from keras_iris.schemas import STRICT, validated
from keras_iris.text_files import read_toml

FORMAT_VERSION = 1
PRECISIONS = ("float32", "float16", "dynamic", "int8")
SMALL_SET = 100
"""A set of fewer pictures is fine-tuned gently, and judged by folds."""
SIZED: dict[str, dict[str, Any]] = {
    "new": {"steps": 1700, "learning_rate": 0.006, "rendered_share": 0.2},
    "small": {"steps": 250, "learning_rate": 0.001, "rendered_share": 0.3},
    "large": {"steps": 1500, "learning_rate": 0.0008, "rendered_share": 0.3},
}
QatMode = Literal["auto", "always", "never"]


@dataclass(frozen=True)
class Training:
    """What to train, on what, and for how long. Paths are made absolute at once.

    `steps`, `learning_rate` and `rendered_share` follow the size of the datasets unless they are given.

    Attributes:
        datasets: folders or descriptions. Each gets an equal share of the steps.
        start: the model to fine-tune: a shipped name or a `.keras` path.
        architecture: if given, train a new network of this kind instead.
        first_weights: for a new network, a `.keras` file whose layers of the same names give its first weights.
        input_size: for a new network, the side of its window. 0 means the architecture's own.
        encoder_weights: a local copy of the MobileNetV2 `.safetensors`.
        steps, batch_size: how many batches, and of how many examples.
        learning_rate: the peak of a cosine schedule.
        optimiser: "muon" trains the kernels by Muon and the rest by Adam; "adam" is plain Adam, as in the papers.
        rendered_images: how many pictures to render.
        rendered_share: their share of each batch beside datasets. They keep up the outputs that have no labels.
        seed: decides the split, the batches and the first weights.

    Example:
        >>> Training(datasets=("my-eyes",), start="mobilenet-unet", steps=800)
    """

    __pydantic_config__ = STRICT

    datasets: tuple[str, ...] = ()
    start: str = DEFAULT_MODEL
    architecture: str = ""
    first_weights: str = ""
    input_size: int = 0
    encoder_weights: str = ""
    steps: int | None = None
    batch_size: int = 24
    learning_rate: float | None = None
    optimiser: Literal["muon", "adam"] = "muon"
    rendered_images: int = 2000
    rendered_share: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        _require(not isinstance(self.datasets, str | Path), "datasets must be a sequence of paths, even of one")
        for name, value in _paths_below(Path(), vars(self)).items():
            object.__setattr__(self, name, value)
        _require(
            (self.steps is None or self.steps > 0) and self.batch_size > 0, "steps and batch_size must be at least 1"
        )
        _require(self.learning_rate is None or self.learning_rate > 0, "learning_rate must be above 0")
        _require(0 <= (self.rendered_share or 0) < 1, "rendered_share must be at least 0 and below 1")
        _require(min(self.rendered_images, self.seed, self.input_size) >= 0, "counts and seeds cannot be negative")
        _require(bool(self.datasets or self.rendered_images), "there is nothing to train on: give a dataset")
        for name in ("input_size", "first_weights"):
            _require(bool(self.architecture or not getattr(self, name)), f"{name} needs an architecture to train anew")

    def sized_for(self, photographs: int) -> Training:
        """With every setting filled in, for datasets of this many photographs."""
        size = "new" if self.architecture else "small" if photographs < SMALL_SET else "large"
        return replace(self, **{key: value for key, value in SIZED[size].items() if getattr(self, key) is None})

    @property
    def starting_file(self) -> Path | None:
        """The float model whose weights it starts from, if any."""
        name = self.first_weights if self.architecture else self.start
        return model_path(name, ".keras") if name else None

    @property
    def uses_rendered(self) -> bool:
        """Whether any batch holds rendered pictures."""
        return self.rendered_images > 0 and (self.rendered_share != 0 or not self.datasets)


@dataclass(frozen=True)
class Quantisation:
    """How to convert a float model.

    Attributes:
        precisions: any of "int8", "dynamic", "float16" and "float32".
        calibration_images: how many training pictures set int8's ranges.
        qat: when to use quantisation-aware training. "auto" means if plain int8 fails a rehearsal of the gate.
        qat_steps: how long that lasts.
    """

    __pydantic_config__ = STRICT

    precisions: tuple[str, ...] = ("int8",)
    calibration_images: int = 200
    qat: QatMode = "auto"
    qat_steps: int = 400

    def __post_init__(self) -> None:
        known = bool(self.precisions) and set(self.precisions) <= set(PRECISIONS)
        _require(known, f"precisions must be among {', '.join(PRECISIONS)}")
        _require(self.qat in ("auto", "always", "never"), 'qat must be "auto", "always" or "never"')
        _require(
            self.calibration_images > 0 and self.qat_steps > 0, "calibration_images and qat_steps must be at least 1"
        )


@dataclass(frozen=True)
class Gate:
    """What a converted model may lose against its float parent. docs/quantise.md explains each limit.

    Attributes:
        mean_iou_drop: of each labelled region.
        lost_share: of the pictures with an eye, those in which it loses or invents one, and the fall in hits.
        harmed_share, harm: of the pictures that float gets right, those whose IoU drops by more than `harm`.
        median_agreement: the least median IoU of each region with float's.
        median_shift: the greatest median shift of each outline, in limbus radii.
        strayed_share: of the pictures, those in which any one output is far from float's.
    """

    __pydantic_config__ = STRICT

    mean_iou_drop: float = 0.005
    lost_share: float = 0.01
    harmed_share: float = 0.02
    harm: float = 0.05
    median_agreement: float = 0.95
    median_shift: float = 0.02
    strayed_share: float = 0.05

    def __post_init__(self) -> None:
        _require(all(0 <= getattr(self, limit.name) <= 1 for limit in fields(self)), "gate limits lie between 0 and 1")


@dataclass(frozen=True)
class Recipe:
    """All the settings of a `pipeline`: `training`, `quantisation` and `gate`."""

    __pydantic_config__ = STRICT

    training: Training = field(default_factory=Training)
    quantisation: Quantisation = field(default_factory=Quantisation)
    gate: Gate = field(default_factory=Gate)


def recipe_for(*sources: str | Path) -> Recipe:
    """The recipe in a file that has a `[training]` table, or the default one for these datasets.

    Args:
        sources: one recipe, or any number of dataset folders and descriptions.

    Example:
        >>> recipe_for("my-eyes").training.start
        'irunet-mobile'
    """
    path = Path(sources[0]) if len(sources) == 1 else Path()
    if path.suffix.lower() != ".toml" or "training" not in (tables := read_toml(path)):
        return Recipe(Training(datasets=tuple(map(str, sources))))
    if (version := tables.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise InputError(f"{path}: recipe format {version} is not one that this release reads; upgrade keras-iris.")
    recipe = validated(Recipe, tables, path)
    return replace(recipe, training=replace(recipe.training, **_paths_below(path.parent, tables["training"])))


def _paths_below(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """The settings that are paths, made absolute."""

    def absolute(name: str) -> str:
        return name and str((folder / name).resolve())

    files = [
        key for key in ("start", "first_weights", "encoder_weights") if settings.get(key, "") not in ("", *SHIPPED)
    ]
    return {"datasets": tuple(map(absolute, settings.get("datasets", ())))} | {k: absolute(settings[k]) for k in files}


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(f"{message}.")

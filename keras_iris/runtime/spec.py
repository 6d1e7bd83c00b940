"""What a model says about itself: its input, the names of its outputs, and every threshold that reads them."""

import math
from dataclasses import dataclass, field
from typing import Any

from keras_iris.errors import InputError

FORMAT_VERSION = 2
MAPS = ("mask", "pupil", "limbus", "exposed_iris", "opening")
OUTLINES = ("pupil", "limbus")
IRIS_MAPS = ("limbus", "mask", "exposed_iris")
"""Those that show where the iris is, the best first."""
TURNS = ("turn_0", "turn_1", "turn_2", "turn_3")
"""The eye in the window lies this many quarter turns anticlockwise from upright."""
SCORES = ("open", "shut", "openness", "pupil_seen", "quality", *TURNS)
NORMALISATION = "root-standardised"
PIXEL_RANGES = {"0-1": (0, 1), "0-255": (0, 255), "-1-1": (-1, 1)}
CHOICES = {
    "colour": ("luma", "rgb", "luma-as-rgb"),
    "normalisation": (NORMALISATION, *PIXEL_RANGES),
    "activation": ("logits", "probabilities"),
}


@dataclass(frozen=True)
class Thresholds:
    """docs/formats.md explains each. The defaults are those of every format 1 model."""

    mask: float = 0.5
    limbus_logit: float = 0.25
    rim_logit: float = 0.5
    faintest_logit: float = -3.0
    least_confidence: float = 0.5
    least_search_confidence: float = 0.8
    sure: float = 0.9
    close_up_radius: float = 0.045
    pupil_seen: float = 0.5
    shut: float = 0.5
    least_pupil_share: float = 0.8

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (math.isfinite(value) if name.endswith("_logit") else 0 < value < 1):
                raise InputError(f"the threshold {name} cannot be {value}")

    @property
    def mask_logit(self) -> float:
        return math.log(self.mask / (1 - self.mask))


@dataclass(frozen=True)
class ModelSpec:
    architecture: str
    input_size: int
    outputs: tuple[str, ...] = MAPS[:3]
    """The name of each channel of the maps."""
    scores: tuple[str, ...] = ()
    """The name of each number that follows the maps. They speak of the whole window."""
    completes_outlines: bool = False
    """Its pupil and limbus maps run on beyond the picture's edge."""
    thresholds: Thresholds = Thresholds()
    precision: str = "float32"
    standalone: bool = False
    """The file also normalises its input and fits the ellipses, so it is not run through a `Segmenter`."""
    parent_sha256: str | None = None
    """For a `.tflite`, the hash of the `.keras` file that it was made from."""
    provenance: dict[str, Any] = field(default_factory=dict)
    colour: str = "luma"
    normalisation: str = NORMALISATION
    activation: str = "logits"
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        for key, choices in CHOICES.items():
            if getattr(self, key) not in choices:
                raise InputError(f"its {key} must be one of {', '.join(choices)}, not {getattr(self, key)!r}")
        for names, known in ((self.outputs, MAPS), (self.scores, SCORES)):
            if len(set(names) & set(known)) < len(names):
                raise InputError(f"its outputs must be different ones among {', '.join(known)}, not {names}")
        if not (self.shows_iris or "pupil" in self.outputs):
            raise InputError(f"its outputs must show the iris or the pupil, but they are {self.outputs}")
        if self.scores and len(self.scores) < len(SCORES):
            raise InputError(f"it must have all the scores ({', '.join(SCORES)}) or none")

    @property
    def channels(self) -> int:
        return 1 if self.colour == "luma" else 3

    @property
    def shows_iris(self) -> bool:
        return any(name in self.outputs for name in IRIS_MAPS)

    @property
    def boundaries(self) -> tuple[str, ...]:
        """The boundary methods that its maps allow, the default first."""
        can_scan = bool({"mask", "exposed_iris"} & set(self.outputs))
        can_fit = not can_scan or set(OUTLINES) <= set(self.outputs)
        return ("maps",) * can_fit + ("scan-and-cluster",) * can_scan

    def cells(self, logits_shape: tuple[int, ...]) -> int:
        """The side of the maps, given the shape of one window's logits, which must be what this spec says."""
        count, depth = math.prod(logits_shape), len(self.outputs)
        cells = math.isqrt(max(count - len(self.scores), 0) // depth)
        expected = (cells * cells * depth + len(self.scores),) if self.scores else (cells, cells, depth)
        if not cells or tuple(logits_shape) != expected:
            raise InputError(
                f"its spec names {depth} maps and {len(self.scores)} scores, but its output is {tuple(logits_shape)}"
            )
        return cells

    def check(self, input_shape: tuple[int, ...], logits_shape: tuple[int, ...]) -> None:
        """Hold the spec to a network's tensors, whose shapes are given without the batch."""
        if tuple(input_shape) != (self.input_size, self.input_size, self.channels):
            raise InputError(
                f"its spec says {self.input_size} {self.colour} pixels a side, but its input is {input_shape}"
            )
        self.cells(logits_shape)


def spec_from_json(stored: dict[str, Any]) -> ModelSpec:
    """From any format up to the current one."""
    values = dict(stored)
    thresholds = {"mask": values.pop("threshold")} if values.pop("format_version") == 1 else values["thresholds"]
    names = {key: tuple(values.get(key, ())) for key in ("outputs", "scores")}
    return ModelSpec(**{**values, **names, "thresholds": Thresholds(**thresholds)})

"""What a batch is asked to do, and the segmenter that each of its processes keeps."""

from dataclasses import dataclass
from functools import lru_cache

from keras_iris.errors import InputError
from keras_iris.measures import IRIS_MM
from keras_iris.runtime import Segmenter
from keras_iris.runtime.measuring import BoundaryMethod
from keras_iris.runtime.model_file import DEFAULT_MODEL, model_path


@dataclass(frozen=True)
class Options:
    """The options of `keras-iris segment`.

    Attributes:
        model, boundary, flip, opening, least_confidence: as for `Segmenter`.
        overlays, overlay_video: draw the results over each picture, and over each video.
        polar: write each iris as a polar strip.
        quality: add the quality measures to each eye.
        iris_mm: the iris's width, from which the pupil's is found.
        frame_rate: for videos without timestamps.
    """

    model: str = DEFAULT_MODEL
    boundary: BoundaryMethod | None = None
    flip: bool = False
    overlays: bool = True
    overlay_video: bool = False
    polar: bool = False
    quality: bool = False
    opening: bool = False
    least_confidence: float | None = None
    iris_mm: float = IRIS_MM
    frame_rate: float | None = None

    def __post_init__(self) -> None:
        for name in ("iris_mm", "frame_rate"):
            if (value := getattr(self, name)) is not None and not 0 < value < 1e6:
                raise InputError(f"{name} must be above 0, not {value}.")

    def segmenter(self) -> Segmenter:
        """The one that these options describe."""
        return _segmenter(self, model_path(self.model).stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _segmenter(options: Options, _modified: int) -> Segmenter:
    """Worker processes outlive a batch, so a model that has been rewritten since must load afresh."""
    return Segmenter(options.model, options.boundary, options.flip, options.opening, options.least_confidence)

"""Finds the iris in a picture of an eye, on a workstation or a phone.

Each name is imported on first use, so `import keras_iris` and `Segmenter` need only NumPy and an interpreter.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from keras_iris.batch import to_dataframe
    from keras_iris.boundary import Ellipse
    from keras_iris.data.dataset import open_dataset
    from keras_iris.data.images import read_image
    from keras_iris.data.video import Video
    from keras_iris.errors import InputError
    from keras_iris.evaluation.scoring import evaluate
    from keras_iris.models.own import save_model
    from keras_iris.runtime import Eye, Segmenter, Sighting, Tracker
    from keras_iris.training.train import train
    from keras_iris.workflow import export, pipeline, validate

__version__ = "0.2.10"
__all__ = [
    "Ellipse",
    "Eye",
    "InputError",
    "Segmenter",
    "Sighting",
    "Tracker",
    "Video",
    "evaluate",
    "export",
    "open_dataset",
    "pipeline",
    "read_image",
    "save_model",
    "to_dataframe",
    "train",
    "validate",
]
_NAMES_BY_HOME = {
    "batch": ("to_dataframe",),
    "boundary": ("Ellipse",),
    "data.dataset": ("open_dataset",),
    "data.images": ("read_image",),
    "data.video": ("Video",),
    "errors": ("InputError",),
    "evaluation.scoring": ("evaluate",),
    "models.own": ("save_model",),
    "runtime": ("Eye", "Segmenter", "Sighting", "Tracker"),
    "training.train": ("train",),
    "workflow": ("export", "pipeline", "validate"),
}


def __getattr__(name: str) -> Any:
    for home, names in _NAMES_BY_HOME.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{home}"), name)
    if name == "matching":
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

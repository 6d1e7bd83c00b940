"""From pictures and videos without labels to a folder of model-labelled ones, for a person to correct."""

from keras_iris.labelling.folder import FORMATS, Labelled, write_labels

__all__ = ["FORMATS", "Labelled", "write_labels"]

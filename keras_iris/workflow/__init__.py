"""The jobs that join training, conversion and validation."""

from keras_iris.validation.gate import Verdict
from keras_iris.workflow.end_to_end import pipeline
from keras_iris.workflow.quantise import export
from keras_iris.workflow.validation import validate

__all__ = ["Verdict", "export", "pipeline", "validate"]

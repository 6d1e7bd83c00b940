"""TFLite conversion and quantisation."""

from keras_iris.quiet import load_keras

load_keras()

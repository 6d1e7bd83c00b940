"""Draws eyes with exact labels. The shipped weights are trained on these pictures alone."""

from keras_iris.renderer.scene import render_scene

__all__ = ["render_scene"]

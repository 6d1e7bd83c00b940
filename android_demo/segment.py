"""Finds irises with only NumPy, Pillow and an interpreter, as on Termux or a Raspberry Pi. See docs/phone.md."""

import argparse
import json
import sys
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from iris_demo import self_test
from iris_demo.analysis import Analyser
from keras_iris import InputError
from keras_iris.drawing import draw_overlay
from keras_iris.runtime.measuring import BoundaryMethod
from keras_iris.runtime.model_file import DEFAULT_MODEL, model_path
from keras_iris.runtime.network import TFLiteNetwork


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Prints a line of JSON for each picture.")
    parser.add_argument("pictures", nargs="*", type=Path)
    parser.add_argument("--model", help=f"a shipped name or a .tflite file (default: {DEFAULT_MODEL})")
    parser.add_argument("--boundary", choices=get_args(BoundaryMethod), help="default: maps, if the model has them")
    parser.add_argument("--out", type=Path, help="a folder for the pictures with their mask and ellipses drawn on")
    parser.add_argument("--reference-kernels", action="store_true", help="slow, but the same on every processor")
    parser.add_argument("--self-test", action="store_true", help="compare this device with the desktop")
    arguments = parser.parse_args()
    if arguments.self_test and (arguments.pictures or arguments.model or arguments.boundary or arguments.out):
        parser.error("--self-test runs the shipped model on its own pictures with both methods, so give it alone")
    if not arguments.self_test and not arguments.pictures:
        parser.error("give some pictures, or --self-test")
    if arguments.out and len({path.name for path in arguments.pictures}) < len(arguments.pictures):
        parser.error("two pictures have the same name, so --out would keep only one")
    return arguments


def read(path: Path) -> NDArray[np.uint8]:
    with Image.open(path) as image:
        if image.mode.startswith(("I", "F")):  # Pillow would clip it to white.
            raise InputError("it is deeper than 8 bits; use keras-iris segment")
        return np.asarray(ImageOps.exif_transpose(image).convert("L" if image.mode == "L" else "RGB"))


def main(arguments: argparse.Namespace) -> bool:
    """True if every picture was read, or the self-test passed."""
    open_network = partial(TFLiteNetwork, reference_kernels=arguments.reference_kernels)
    if arguments.self_test:
        verdict = self_test.run(open_network, read)
        print(verdict.report)
        return verdict.passed
    analyser = Analyser(open_network(model_path(arguments.model or DEFAULT_MODEL)), arguments.boundary)
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
    all_read = True
    for path in arguments.pictures:
        try:
            picture = read(path)
        except Exception as error:  # Pillow's decoders raise many types for a damaged file.
            print(json.dumps({"source": str(path), "eyes": [], "error": str(error)}))
            all_read = False
            continue
        analysis = analyser.still(picture)
        times = {stage: round(spent, 2) for stage, spent in analysis.milliseconds.items()}
        print(json.dumps({"source": str(path), **analysis.to_json(), "milliseconds": times}), flush=True)
        if arguments.out:
            Image.fromarray(draw_overlay(picture, analysis.eyes)).save(arguments.out / f"{path.name}.overlay.png")
    return all_read


if __name__ == "__main__":
    try:
        sys.exit(0 if main(parse_arguments()) else 1)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")

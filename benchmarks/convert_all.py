"""Write every precision of both shipped models, and rendered eyes with the float models' masks, for runtimes.py."""

import shutil
import sys
from pathlib import Path

import numpy as np

from keras_iris import Segmenter
from keras_iris.conversion.calibration import calibration_windows
from keras_iris.conversion.convert import write_tflite
from keras_iris.conversion.diagnosis import undelegated_ops
from keras_iris.data.rendered import rendered_samples
from keras_iris.recipe import PRECISIONS
from keras_iris.runtime.model_file import SHIPPED, model_path, read_spec
from keras_iris.runtime.network import KerasNetwork


def main(folder: Path, count: int = 24) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    scenes = (sample.load() for sample in rendered_samples(11, range(5 * count), 320))
    close_ups = [(image, labels.mask > 127) for image, labels in scenes if labels.mask.mean() > 8][:count]
    for name in SHIPPED:
        parent = model_path(name, ".keras")
        network = KerasNetwork.load(parent)
        for index, (image, truth) in enumerate(close_ups):
            eye = Segmenter(network).segment(image)
            np.savez(
                folder / f"{name}-{index}.npz", image=image, truth=truth, parent=eye.mask if eye else truth & False
            )
        calibration = calibration_windows(network, rendered_samples(12, range(50), 320))
        for precision in PRECISIONS:
            path = folder / f"{name}.{precision}.tflite"
            if precision == read_spec(model_path(name)).precision:
                shutil.copy(model_path(name), path)
            else:
                write_tflite(network.model, network.spec, parent, path, precision, calibration)
            print(path.name, "ops that the delegates leave:", undelegated_ops(path))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))

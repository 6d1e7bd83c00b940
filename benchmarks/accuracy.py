"""Both shipped models under both boundary methods, as the model card's table.

python benchmarks/accuracy.py DATASET...
"""

import sys

from keras_iris import Segmenter
from keras_iris.data.dataset import open_dataset
from keras_iris.evaluation.scoring import evaluate
from keras_iris.runtime.model_file import SHIPPED

MEASURES = (
    "mask_iou",
    "exposed_iris_iou",
    "pupil_iou",
    "pupil_ok",
    "limbus_iou",
    "limbus_ok",
    "hit",
    "all_eyes_and_no_other",
)


def main(datasets: list[str]) -> None:
    segmenters = {f"{m}, {b}": Segmenter(m, b) for m in SHIPPED for b in ("maps", "scan-and-cluster")}
    print("| Set | Measure |", " | ".join(segmenters), "|")
    for dataset in map(open_dataset, datasets):
        columns = [evaluate(segmenter, dataset.samples).means for segmenter in segmenters.values()]
        for measure in [name for name in MEASURES if name in columns[0]] or ["found"]:
            cells = " | ".join(f"{means[measure]:.3f}" for means in columns)
            print(f"| `{dataset.name}` | {measure} | {cells} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

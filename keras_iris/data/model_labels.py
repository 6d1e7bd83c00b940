"""The record of which labels in a folder a model made, from which it can be told whether anyone has changed them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from keras_iris.data.audit import Fingerprint, fingerprint_of
from keras_iris.data.sample import Sample
from keras_iris.files import written_whole
from keras_iris.text_files import read_text

RECORD, NONE = "model-labelled.txt", "unlabelled"
HEADING = "These labels were made by a keras-iris model, not by a person. Each line has a hash of them as written."


def write_record(root: Path, samples: Iterable[Sample], unlabelled: Iterable[Path]) -> None:
    marks = dict.fromkeys(unlabelled, NONE) | {
        s.image: fingerprint_of(*s.load()).labels for s in samples if not s.faults
    }
    lines = (f"{mark}\t{path.relative_to(root).as_posix()}\n" for path, mark in marks.items())
    with written_whole(root / RECORD) as partial:
        partial.write_text(f"{HEADING}\n{''.join(lines)}", "utf-8", "replace")


def read_record(root: Path) -> dict[Path, str]:
    """By each picture's path, the hash of its labels as they were written, or NONE."""
    lines = read_text(root / RECORD).splitlines() if (root / RECORD).is_file() else []
    return {root / name: mark for mark, tab, name in (line.partition("\t") for line in lines) if tab}


def unedited(samples: Iterable[Sample], prints: Mapping[str, Fingerprint]) -> int:
    return sum(sample.model_labels == prints[sample.name].labels for sample in samples)

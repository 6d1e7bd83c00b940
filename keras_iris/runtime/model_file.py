"""Model files, and the spec that travels inside each. A `.keras` is a ZIP, and a `.tflite` has one appended."""

import hashlib
import json
import struct
import zipfile
from dataclasses import asdict
from pathlib import Path

from keras_iris.errors import InputError
from keras_iris.runtime.spec import FORMAT_VERSION, ModelSpec, spec_from_json

ENTRY = "keras_iris.json"
SHIPPED = ("irunet-mobile", "mobilenet-unet")
DEFAULT_MODEL = SHIPPED[0]


def model_path(model: str | Path, suffix: str = ".tflite") -> Path:
    """The file that a shipped name or a path means. A name means the file that ends in `suffix`."""
    if model in SHIPPED:
        return Path(__file__).parent.parent / "weights" / f"{model}{suffix}"
    if not Path(model).is_file():
        raise InputError(f"{model}: no such model. Give a .tflite or .keras file, or one of {', '.join(SHIPPED)}.")
    return Path(model)


def is_tflite(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(8)[4:] == b"TFL3"


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def attach_spec(path: Path, spec: ModelSpec) -> None:
    with zipfile.ZipFile(path, "a") as archive:
        # A ZipInfo has a fixed date, so the same model gives the same bytes.
        archive.writestr(zipfile.ZipInfo(ENTRY), json.dumps(asdict(spec), indent=1))


def read_spec(path: Path) -> ModelSpec:
    try:
        with zipfile.ZipFile(path) as archive:
            stored = json.loads(archive.read(ENTRY))
        if stored["format_version"] <= FORMAT_VERSION:
            return spec_from_json(stored)
    except InputError as error:
        raise InputError(f"{path}: {error}.") from error
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: {_diagnose(path)}") from error
    raise InputError(
        f"{path}: model format {stored['format_version']} is newer than this release reads ({FORMAT_VERSION}). "
        "Upgrade keras-iris."
    )


def _diagnose(path: Path) -> str:
    content = path.read_bytes()
    # Our converter names the input after the package, so a whole flatbuffer of ours has lost only its spec.
    broken_tflite = content[4:8] == b"TFL3" and (_points_past_its_end(content) or b"keras_iris" in content)
    broken_zip = content.startswith(b"PK") and not zipfile.is_zipfile(path)
    if broken_tflite or broken_zip or len(content) < 8:
        return "the file is cut short or damaged. Copy or export it again."
    return (
        "not a keras-iris model: it holds no spec, which Keras's own save leaves out. Save the Keras model with "
        "keras_iris.save_model, and convert it with keras-iris export."
    )


def _points_past_its_end(flatbuffer: bytes) -> bool:
    """The root table, at the start, points to the list of op codes, which is written last."""
    try:
        (root,) = struct.unpack_from("<I", flatbuffer)
        (to_layout,) = struct.unpack_from("<i", flatbuffer, root)
        (field,) = struct.unpack_from("<H", flatbuffer, root - to_layout + 6)
        (to_op_codes,) = struct.unpack_from("<I", flatbuffer, root + field)
    except struct.error:
        return True
    return bool(root + field + to_op_codes >= len(flatbuffer))

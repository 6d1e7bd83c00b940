"""Gathers the browser app into one folder that any static host can serve.

python web_demo/build.py OUT [MODEL]
"""

import hashlib
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT, PACKAGES = HERE.parent, HERE / "node_modules"
DEMO = ROOT / "android_demo"
sys.path.append(str(DEMO))

from iris_demo import self_test  # noqa: E402
from keras_iris import InputError, read_image  # noqa: E402
from keras_iris.data.images import write_image  # noqa: E402
from keras_iris.renderer.identities import render_identity  # noqa: E402
from keras_iris.runtime.model_file import DEFAULT_MODEL, model_path  # noqa: E402
from keras_iris.runtime.network import TFLiteNetwork  # noqa: E402

NUMPY = ["numpy==2.6.0", "--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]
PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
LITERT = {"fast": "litert_wasm_internal", "compatible": "litert_wasm_compat_internal"}
UNUSED_IN_NUMPY = ("/tests/", "/f2py/", "/include/", "/_examples/", "/_pyinstaller/", ".pyi", ".a", ".pxd")
MARK = "files.json"


def build(out: Path, model: Path) -> None:
    network = TFLiteNetwork(model)
    if out.exists() and any(out.iterdir()) and not (out / MARK).exists():
        raise InputError(f"{out} is in use, and not by an earlier build. Give a new or an empty folder.")
    content = model.read_bytes()
    shutil.rmtree(out, ignore_errors=True)
    shutil.copytree(HERE / "site", out)
    (out / MARK).touch()
    (out / "model.tflite").write_bytes(content)
    _copy_runtimes(out / "vendor")
    _pack_python(out / "python.zip", self_test.desktop_results(network, model, read_image))
    shutil.copytree(self_test.SAMPLES, out / "samples", ignore=shutil.ignore_patterns("*.json"))
    for shot in range(2):
        write_image(out / f"samples/same-{shot}.png", render_identity(0, 1, shot, 400)[0])
    shutil.copy(ROOT / "NOTICE", out / "NOTICE.txt")
    _list_files(out)


def _copy_runtimes(vendor: Path) -> None:
    vendor.mkdir()
    for name in PYODIDE:
        shutil.copy(PACKAGES / "pyodide" / name, vendor)
    for name, stem in LITERT.items():
        source = PACKAGES / "@litertjs/core/wasm" / stem
        shutil.copy(source.with_suffix(".wasm"), vendor / f"litert-{name}.wasm")
        # As a module, because Pyodide needs a module worker, which cannot load plain scripts.
        script = source.with_suffix(".js").read_text("utf-8")
        (vendor / f"litert-{name}.js").write_text(f"{script}\nexport default ModuleFactory;\n", "utf-8")


def _pack_python(path: Path, expected: dict) -> None:
    """The very files that the Android app bundles, and NumPy."""
    wheels = PACKAGES / ".wheels"
    if not list(wheels.glob("numpy-*.whl")):
        download = [sys.executable, "-m", "pip", "download", "-qq", "--only-binary", ":all:", "--dest", str(wheels)]
        subprocess.run([*download, *NUMPY], check=True)
    patterns = (DEMO / "app/python-files.txt").read_text().split()
    files = {file: ROOT for pattern in patterns for file in ROOT.glob(pattern) if file.suffix == ".py"}
    files |= dict.fromkeys(DEMO.glob("iris_demo/*.py"), DEMO)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, zipfile.ZipFile(*wheels.glob("*.whl")) as numpy:
        for file, root in sorted(files.items()):
            archive.write(file, file.relative_to(root))
        archive.writestr("iris_demo/samples/expected.json", json.dumps(expected))
        for entry in numpy.infolist():
            if not any(
                part in entry.filename if "/" in part else entry.filename.endswith(part) for part in UNUSED_IN_NUMPY
            ):
                archive.writestr(entry, numpy.read(entry))


def _list_files(out: Path) -> None:
    """For the progress bar and the offline cache. A new build changes the service worker, and so replaces the old."""
    files = sorted(path for path in out.rglob("*") if path.is_file())
    (out / MARK).write_text(json.dumps({path.relative_to(out).as_posix(): path.stat().st_size for path in files}))
    version = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]
    worker = out / "offline.js"
    worker.write_text(worker.read_text().replace("BUILD", version))


if __name__ == "__main__":
    try:
        build(Path(sys.argv[1]), model_path(sys.argv[2] if len(sys.argv) > 2 else DEFAULT_MODEL))
    except InputError as error:
        sys.exit(f"Error: {error}")

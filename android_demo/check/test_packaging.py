"""The app compiles and links, its requirements exist for Android, and its Python works on NumPy alone."""

import os
import re
import subprocess
from pathlib import Path

from places import APP, APP_PYTHON, ROOT

NUMPY_ONLY_TESTS = ("tests/boundary", "tests/measures", "tests/runtime/test_window.py")


def test_every_class_that_the_xml_names_is_compiled(built: Path, gradle_settings: dict[str, str]) -> None:
    package = gradle_settings["namespace"]
    xml = "".join(file.read_text() for file in (APP / "src/main").rglob("*.xml"))
    named = set(re.findall(rf'(?:android:name="|<{package})\.(\w+)', xml))
    compiled = {file.stem for file in built.joinpath("classes", *package.split(".")).glob("*.class")}
    assert {"MainActivity", "FindingView"} <= named <= compiled


def test_the_camera_is_the_only_permission(built: Path) -> None:
    badging = (built / "badging.txt").read_text()
    assert re.findall(r"uses-permission: name='(.+?)'", badging) == ["android.permission.CAMERA"]
    assert "launchable-activity: name='org.kerasiris.demo.MainActivity'" in badging


def test_the_requirements_resolve_for_both_abis(gradle_settings: dict[str, str], tmp_path: Path) -> None:
    abis = re.findall(r'"(.+?)"', gradle_settings["abiFilters"].replace("-", "_"))
    assert len(abis) == 2
    for abi in abis:
        target = ["--platform", f"android_{gradle_settings['minSdk']}_{abi}"]
        target += ["--python-version", gradle_settings["version"], "--only-binary", ":all:"]
        download = [APP_PYTHON, "-m", "pip", "download", "-qq", "-r", APP / "requirements.txt", "-d", tmp_path]
        subprocess.run([*download, *target], check=True)
        assert list(tmp_path.glob(f"numpy-*android_*_{abi}.whl"))


def run_app_python(bundle: Path, *arguments: str | Path) -> str:
    """Sees the bundle, NumPy and pytest. -P hides the checkout."""
    environment = {**os.environ, "PYTHONPATH": str(bundle)}
    done = subprocess.run([APP_PYTHON, "-P", *arguments], env=environment, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_bundle_imports_on_the_apps_python(bundle: Path, gradle_settings: dict[str, str]) -> None:
    code = "import sys, iris_demo.bridge, keras_iris.matching; print(keras_iris.__file__, sys.version)"
    printed = run_app_python(bundle, "-c", code)
    assert printed.startswith(f"{bundle}/keras_iris/__init__.py {gradle_settings['version']}.")


def test_the_numpy_only_tests_pass_on_the_apps_python(bundle: Path) -> None:
    printed = run_app_python(bundle, "-m", "pytest", "-q", "--noconftest", "-p", "no:cacheprovider", *NUMPY_ONLY_TESTS)
    print("On the app's Python:", printed.splitlines()[-1])
    assert re.search(r"\d+ passed", printed.splitlines()[-1])

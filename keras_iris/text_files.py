"""Reading text files so that a bad one is named."""

import csv
import json
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from keras_iris.errors import InputError

DEEPEST_KEY = 100


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a malformed file raises inside the block into an InputError."""
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: is not UTF-8 text; save it as UTF-8") from error
    except RecursionError as error:
        raise InputError(f"{path}: is nested too deeply") from error
    except KeyError as error:
        raise InputError(f"{path}: is not valid {kind}: {error} is missing") from error
    except (ValueError, TypeError, LookupError, AttributeError, ElementTree.ParseError, csv.Error) as error:
        raise InputError(f"{path}: is not valid {kind}: {error}") from error


def read_text(path: Path) -> str:
    with parsing(path, "text"):
        return path.read_text(encoding="utf-8-sig")


def read_json(path: Path) -> Any:
    with parsing(path, "JSON"):
        return json.loads(path.read_bytes())


def read_toml(path: Path) -> dict[str, Any]:
    with parsing(path, "TOML"):
        text = read_text(path)
        # Dotted keys nest without recursion, in memory that grows with the square of their depth.
        if any(
            line.partition("=")[0].count(".") > DEEPEST_KEY or line.count(".") > 50 * DEEPEST_KEY
            for line in text.split("\n")
        ):
            raise InputError(f"{path}: is nested too deeply")
        return tomllib.loads(text)


def read_xml(path: Path) -> ElementTree.Element:
    with parsing(path, "XML"):
        return ElementTree.parse(path).getroot()

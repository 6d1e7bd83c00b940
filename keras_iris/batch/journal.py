"""results.jsonl, which only ever holds whole lines, and from which a stopped batch goes on."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from keras_iris.batch.jobs import Job
from keras_iris.batch.options import Options
from keras_iris.errors import InputError
from keras_iris.files import claim_folder, write_json
from keras_iris.runtime.model_file import model_path, sha256

Line = dict[str, Any]
RESULTS, SETTINGS = "results.jsonl", ".settings.json"


def claim_for(out: Path, jobs: Sequence[Job], options: Options) -> None:
    """Take a new or empty folder, or one that this very batch has been writing."""
    files = [(str(job.source), job.name, job.stamp()) for job in jobs]
    settings = asdict(options) | {"model": sha256(model_path(options.model))}
    settings["inputs"] = hashlib.sha256(json.dumps(files).encode()).hexdigest()
    if not (out / SETTINGS).exists():
        claim_folder(out)
        write_json(out / SETTINGS, settings)
    stored = json.loads((out / SETTINGS).read_bytes())
    if changed := [key for key in settings if settings[key] != stored.get(key)]:
        raise InputError(f"{out} is in use by a batch with other {' and '.join(changed)}. Give a new folder.")


def read_lines(path: Path) -> Iterator[Line]:
    with path.open("rb") as file:
        yield from map(json.loads, file)


def encoded(line: Line) -> bytes:
    return f"{json.dumps(line)}\n".encode()


def resume(path: Path, unmerged: set[str]) -> set[str]:
    """The sources that are done. A torn last line is dropped, and so are the lines of a half-copied video."""
    done, length = set(), 0
    path.touch()
    with path.open("rb") as file:
        for text in file:
            if not text.endswith(b"\n") or (source := json.loads(text)["source"]) in unmerged:
                break
            done.add(source)
            length += len(text)
    os.truncate(path, length)
    return done


def append(file: Any, lines: bytes) -> None:
    """To an unbuffered file: all of them, or, if the disk is full, none."""
    length = file.tell()
    try:
        while lines:
            lines = lines[file.write(lines) :]
    except BaseException:
        file.truncate(length)
        raise

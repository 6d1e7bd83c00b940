"""Progress bars, with the time left, on standard error."""

import sys
import time
from types import TracebackType
from typing import Any

from keras_iris.progress import Progress

PATIENCE = 0.3
"""Seconds before a bar is drawn. A quick job needs none, and saves importing Rich."""
LOG_INTERVAL = 30.0
"""Seconds between lines where there is no terminal to draw on."""


class Terminal(Progress):
    def __init__(self) -> None:
        self._bars: Any = None
        self._task, self._began, self._first, self._logged = "", 0.0, 0, 0.0

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._clear()

    def say(self, message: str) -> None:
        self._clear()
        print(message, file=sys.stderr)

    def update(self, task: str, done: int, total: int) -> None:
        now = time.monotonic()
        if task != self._task or done <= self._first:
            self._clear()
            self._task, self._began, self._first, self._logged = task, now, done, now
        elif done >= total:  # Also where the total is unknown, or only a guess.
            self._clear()
        elif not sys.stderr.isatty():
            if now - self._logged > LOG_INTERVAL:
                left = (now - self._began) * (total - done) / (done - self._first)
                self.say(f"{task}: {done} of {total}, about {left:.0f} s left")
                self._logged = now
        elif now - self._began > PATIENCE:
            self._bars = self._bars or _bars(task, done, total)
            self._bars.update(self._bars.task_ids[0], completed=done)

    def _clear(self) -> None:
        if self._bars:
            self._bars.stop()
            self._bars = None


def _bars(task: str, done: int, total: int) -> Any:
    from rich import progress
    from rich.console import Console

    # File names are shown as they are, not read as markup.
    name = progress.TextColumn("{task.description}", markup=False)
    columns = (name, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    bars = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stderr=False)
    bars.add_task(task, total=total, completed=done)
    bars.start()
    return bars

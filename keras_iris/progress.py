"""How long jobs tell their caller what they are doing."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


class Progress:
    """Says nothing. Give a long job a subclass to hear how far it is, as the command line does to draw its bars.

    Example:
        >>> class Printed(Progress):
        ...     def update(self, task, done, total):
        ...         print(f"{task}: {done} of {total}")
    """

    def say(self, message: str) -> None:
        """`message` is something that the user should know."""

    def update(self, task: str, done: int, total: int) -> None:
        """`done` of `total` units of `task` are finished."""

    def track(self, task: str, items: Iterable[Item], total: int) -> Iterable[Item]:
        """Gives each of `items` in turn, and counts them towards the `total` of `task`."""
        self.update(task, 0, total)
        for done, item in enumerate(items, 1):
            yield item
            self.update(task, done, total)


SILENT = Progress()

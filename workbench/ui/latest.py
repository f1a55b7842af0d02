"""Quick work that a panel need not repeat."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

T = TypeVar("T")


class Latest:
    """Keeps the last result of each piece of work, for as long as its key stays equal."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, Any]] = {}

    def __call__(self, name: str, key: object, work: Callable[[], T]) -> T:
        if name not in self._kept or self._kept[name][0] != key:
            self._kept[name] = key, work()
        return cast(T, self._kept[name][1])

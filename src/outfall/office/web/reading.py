"""What many parts of one page ask for is read once. A request that may change anything reads afresh each time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
_read: ContextVar[dict[Any, Any] | None] = ContextVar("read", default=None)


@contextmanager
def page(only_reads: bool) -> Iterator[None]:
    token = _read.set({} if only_reads else None)
    try:
        yield
    finally:
        _read.reset(token)


def once_a_page(read: Callable[P, T]) -> Callable[P, T]:
    """For something of which the office has one, so that the arguments do not matter."""

    @wraps(read)
    def remembered(*arguments: P.args, **options: P.kwargs) -> T:
        if (known := _read.get()) is None:
            return read(*arguments, **options)
        if read not in known:
            known[read] = read(*arguments, **options)
        found: T = known[read]
        return found

    return remembered

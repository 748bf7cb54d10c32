"""Methods that remember their results."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def remembered(method: F) -> F:
    """In the instance, so that unlike with `functools.cache` a query's large arrays go as soon as it has ended."""

    @wraps(method)
    def recall(self: object, *arguments: object) -> object:
        results = vars(self).setdefault(f"_results_of_{method.__name__}", {})
        if arguments not in results:
            results[arguments] = method(self, *arguments)
        return results[arguments]

    return cast(F, recall)

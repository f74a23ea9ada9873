"""The one failure that stands for a group of them."""


def first_of(failure: BaseException) -> BaseException:
    """To raise in place of a task group's. Not from `except*`, which Python 3.11.2 wraps."""
    return first_of(failure.exceptions[0]) if isinstance(failure, BaseExceptionGroup) else failure

"""Logs go to stderr: a JSON object a line, or coloured text on a terminal.

An exception is logged by its type and its frames. Its text and its locals could hold a card.
"""

import json
import logging
import os
import sys
import traceback
from typing import Any

from upcard.failures import first_of

# Where they are installed, structlog imports rich, for tracebacks that we never want, and greenlet,
# for an interface that we never use. It has no option against either, so they are made to look
# absent for this one import. Otherwise the controller takes 5 MiB more, and 0.13 s longer to start.
_hidden = {"rich", "greenlet"} - sys.modules.keys()
sys.modules.update(dict.fromkeys(_hidden))  # type: ignore[arg-type]
try:
    import structlog
    from structlog.typing import EventDict, Processor
finally:
    for _name in _hidden:
        del sys.modules[_name]

_COLOURS = {"warning": "33", "error": "31", "critical": "1;31"}


def configure_logging(level: int = logging.INFO) -> None:
    """Libraries' warnings, and asyncio's, come out in the same form."""
    processors: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        _frames_only,
        _for_a_person if sys.stderr.isatty() else structlog.processors.JSONRenderer(),
    ]
    structlog.configure(
        processors=processors,
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _Stderr(),
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_FromLibraries()], force=True)


def log_crashes() -> None:
    """Python itself would print the text of an exception that ends the process."""
    sys.excepthook = lambda *error: structlog.get_logger().critical("crashed", exc_info=error)


class _Stderr:
    def msg(self, line: str) -> None:
        """A log on a full disk or a closed pipe must not stop a round."""
        try:
            sys.stderr.write(line + "\n")
            sys.stderr.flush()
        except (OSError, ValueError):
            return

    debug = info = warning = error = critical = exception = msg


class _FromLibraries(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # asyncio follows its first line with reprs of tasks and their exceptions.
        event = record.getMessage().partition("\n")[0]
        if record.name == "asyncio":
            event = event.partition("(")[0]
        level = min(record.levelno // 10 * 10, logging.CRITICAL)
        structlog.get_logger().log(level, event, library=record.name, exc_info=record.exc_info)


def _frames_only(_logger: object, _method: str, event: EventDict) -> EventDict:
    error = event.pop("exc_info", None)
    if error is True:
        error = sys.exc_info()
    if isinstance(error, tuple):
        error = error[1]
    if isinstance(error, BaseException):
        error = first_of(error)
        event["exception"] = type(error).__name__
        event["frames"] = [
            f"{frame.f_code.co_filename}:{line} {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
    return event


def _for_a_person(_logger: object, _method: str, event: EventDict) -> str:
    time, level = event.pop("timestamp")[11:23], event.pop("level")
    words = [_paint(f"{time}Z", "2"), _paint(f"{level:<7}", _COLOURS.get(level, "32"))]
    words.append(_paint(_plain(event.pop("event", "")), "1"))
    words += [f"{_paint(key, '36')}={_plain(value)}" for key, value in event.items()]
    return " ".join(words)


def _plain(value: Any) -> str:
    """Text from a device or a person cannot move the cursor or start a line of its own."""
    text = str(value)
    return text if text.isprintable() else json.dumps(text)


def _paint(text: str, colour: str) -> str:
    return text if os.environ.get("NO_COLOR") else f"\x1b[{colour}m{text}\x1b[0m"

"""Whether another program has a serial port. Two that read one port each get some of its bytes.

Linux lets any number of programs open a port, and the lock that pyserial takes binds only those
that ask for it too. So this looks at the two other things that the kernel tells: which programs
have the port open, and whether one has made it exclusive.
"""

import contextlib
import fcntl
import os
import termios
from collections.abc import Iterator
from pathlib import Path

from upcard_drivers.ports.link import LinkError

# Python has no name for it. This is its number on x86, Arm and RISC-V.
_TIOCGEXCL = 0x80045440
_PSEUDO_TERMINALS = Path("/dev/pts")
_PSEUDO_TERMINAL_MAKERS = {Path("/dev/ptmx"), _PSEUDO_TERMINALS / "ptmx"}


def busy(port: str, holder: str = "") -> LinkError:
    if holder:
        return LinkError("busy", f"{port} is in use by {holder}. Stop that program.")
    why = f"{port} is in use. Stop the program that has it, or give each device its own port."
    return LinkError("busy", why)


@contextlib.contextmanager
def taking(port: str) -> Iterator[None]:
    """Open the port within this. It refuses first, as an open resets the holder's baud rate."""
    device = Path(os.path.realpath(port))
    descriptor = os.open(device, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        if os.isatty(descriptor):
            holder = _holder_of(device)
            if holder or _is_exclusive(descriptor):
                raise busy(port, holder)
        yield
        # On a pseudo-terminal the mark would outlive a crash, and shut out the next start.
        if not _is_pseudo_terminal(device):
            with contextlib.suppress(OSError):
                fcntl.ioctl(descriptor, termios.TIOCEXCL)
    finally:
        os.close(descriptor)


def _is_pseudo_terminal(device: Path) -> bool:
    return device.parent == _PSEUDO_TERMINALS


def _is_exclusive(descriptor: int) -> bool:
    """The kernel itself refuses such a port to every user but root."""
    try:
        return any(fcntl.ioctl(descriptor, _TIOCGEXCL, bytes(4)))
    except OSError:
        return False


def _holder_of(device: Path) -> str:
    """Only root is shown other users' programs."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            files = dict(_open_files(process))
            # Whatever stands behind a pseudo-terminal, such as socat, keeps both its ends open.
            is_behind_it = _is_pseudo_terminal(device) and files.keys() & _PSEUDO_TERMINAL_MAKERS
            # A container has pseudo-terminals of its own, under the same names.
            has_it = device in files and files[device].samefile(device)
            if has_it and not is_behind_it and process.name != str(os.getpid()):
                name = (process / "comm").read_text(errors="replace")
                return f"{''.join(filter(str.isprintable, name))} (process {process.name})"
    return ""


def _open_files(process: Path) -> Iterator[tuple[Path, Path]]:
    """Each by the name that it was opened under, with its descriptor."""
    for descriptor in (process / "fd").iterdir():
        with contextlib.suppress(OSError):  # It was closed meanwhile.
            yield descriptor.readlink(), descriptor

import contextlib
from unittest import mock


@contextlib.contextmanager
def small_pieces():
    """A short day is then cut at nearly every checkpoint, and at every seventh entry."""
    with (
        mock.patch("upcard.audit.verify.pieces.PIECE", 60),
        mock.patch("upcard.audit.verify.ledgers.PIECE", 7),
        mock.patch("upcard.audit.verify.workers.NICENESS", 0),
    ):
        yield

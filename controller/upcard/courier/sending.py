"""Sends records until the office has all that are ready. Nothing about that is stored here.

The office says whether it has the record that a parcel follows, and passes over any that it has. So
a parcel can be sent again whenever its fate is unknown, and a new courier just asks.
"""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager

from upcard.contract.office import MAX_PARCEL_RECORDS, PARCEL, JournalParcel, LedgerParcel, Receipt
from upcard.courier.outboxes import Outbox
from upcard.courier.post import Post, TurnedAway

_PATIENCE_S = 120

OpenOutbox = Callable[[], AbstractContextManager[Outbox | None]]


class Sender:
    def __init__(self, post: Post, outbox: OpenOutbox) -> None:
        self._post, self._outbox = post, outbox
        self._log = ""
        self._after = 0  # The record that the next parcel follows.
        self._confirmed = False
        self._stride = 1
        self._most = MAX_PARCEL_RECORDS
        # None until both ends have been asked, since a report takes 0 to mean that all is there.
        self.backlog: int | None = None

    def forget(self) -> None:
        """For when the office has been away, and may have come back with less."""
        self._confirmed, self.backlog = False, None

    async def send_all(self) -> None:
        """Raises a UserError, and can be called again."""
        while parcel := await asyncio.to_thread(self._next):
            try:
                receipt = await self._post.send(PARCEL, parcel, Receipt, _PATIENCE_S)
            except TurnedAway:
                # All before the record at fault still goes, and each later try costs little.
                self._most = max(1, len(parcel.records) // 2)
                if len(parcel.records) > 1:
                    continue
                raise
            await self._note(parcel, receipt)

    async def _note(self, parcel: JournalParcel | LedgerParcel, receipt: Receipt) -> None:
        after, self._confirmed = parcel.after[0], receipt.taken
        if receipt.taken:
            self._after, self._stride = after + len(parcel.records), 1
            self._most = min(2 * self._most, MAX_PARCEL_RECORDS)
        elif receipt.reaches < after:
            self._after = receipt.reaches
        else:
            await asyncio.to_thread(self._step_back, after)

    def _step_back(self, after: int) -> None:
        """The office has another record there, so the two have parted somewhere before."""
        with self._outbox() as outbox:
            earliest = outbox.earliest() if outbox else 0
        if after <= earliest:
            raise TurnedAway(
                f"The office's copy does not have record {after:,}, which all that is on this PC "
                "follows. Put any earlier archives beside the journal."
            )
        self._after, self._stride = max(earliest, after - self._stride), 2 * self._stride

    def _next(self) -> JournalParcel | LedgerParcel | None:
        backlog = None
        try:
            with self._outbox() as outbox:
                if outbox is None:
                    return None
                if outbox.log != self._log or outbox.ready < self._after:
                    self._log, self._after, self._confirmed = outbox.log, outbox.ready, False
                if not self._confirmed:
                    return outbox.parcel(self._after, 0)
                backlog = outbox.ready - self._after
                return outbox.parcel(self._after, self._most) if backlog else None
        finally:
            self.backlog = backlog

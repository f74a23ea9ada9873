"""The reports that are being made, and the last few made, so that one can be printed as seen."""

import asyncio
import secrets
from typing import Generic, NamedTuple

from upcard.clock import wall_ms
from upcard.office.reports.making import Asked, Job, T, make_apart
from upcard.office.settings import OfficeSettings
from upcard_config.errors import UserError

_AT_ONCE, _KEPT = 2, 12


class Order(NamedTuple, Generic[T]):
    """`made` gives the report, or the reason why there is none."""

    ticket: str
    at_ms: int
    asked: Asked
    made: asyncio.Task[T | UserError]


class Desk(Generic[T]):
    def __init__(self, job: Job[T], settings: OfficeSettings) -> None:
        self._job, self._settings = job, settings
        self._orders: list[Order[T]] = []
        self._turn = asyncio.Semaphore(_AT_ONCE)

    def order(self, asked: Asked, ticket: str | None = None) -> Order[T]:
        """That of the ticket, or one like it that is still being made, or else a new one."""
        for order in self._orders:
            if order.asked == asked and (order.ticket == ticket or not order.made.done()):
                return order
        if len(self._orders) >= _KEPT:
            oldest = next((order for order in self._orders if order.made.done()), None)
            if oldest is None:
                raise UserError(f"{_KEPT} reports are being made already. Try again in a minute.")
            self._orders.remove(oldest)
        made = asyncio.create_task(self._make(asked))
        order = Order(secrets.token_hex(8), wall_ms(), asked, made)
        self._orders.append(order)
        return order

    async def close(self) -> None:
        for order in self._orders:
            order.made.cancel()
        await asyncio.gather(*(order.made for order in self._orders), return_exceptions=True)

    async def _make(self, asked: Asked) -> T | UserError:
        async with self._turn:
            try:
                return await make_apart(self._job, self._settings, asked)
            except UserError as error:
                return error

"""Reads each edition that the courier brings, and judges whether this table can play under it."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import structlog

from upcard.contract.office import EDITION_FILE, Edition
from upcard.office_link import OfficeLink, read_edition
from upcard.round.inputs import Tick
from upcard.round.state import State
from upcard.table.inbox import Inbox
from upcard.table.pool_link import refuse_another_pool
from upcard.table.settings import editions
from upcard.table.settings.file import TableSettings, declined_for, read_table, read_under
from upcard.table.surroundings import Surroundings
from upcard.table.watches.stamps import LOOK_S, stamp
from upcard_config.errors import UserError

_log = structlog.get_logger()


class EditionWatch:
    """`latest` are the newest settings that can be used. The PC's own file stays as it started."""

    def __init__(self, settings: TableSettings, state: State, around: Surroundings) -> None:
        self._around = around
        self._stamp: object = None

        def vet(tried: TableSettings) -> None:
            refuse_another_pool(tried, state)
            around.vet(tried, state.terms_of(tried.rules.pool) is not None)

        if settings.office:
            self._stamp = stamp(settings.office.folder / EDITION_FILE)
            self.latest = read_table(settings.source, vet)
            self._keep(self.latest)
        else:
            refuse_another_pool(settings, state)
            self.latest = settings

    async def run(self, inbox: Inbox, state: Callable[[], State]) -> None:
        while office := self.latest.office:
            await asyncio.sleep(LOOK_S)
            found = await self._around.offload(partial(self._look, office, state()))
            if found is not self.latest:
                self.latest = found
                inbox.offer(Tick())

    def _look(self, office: OfficeLink, state: State) -> TableSettings:
        before, self._stamp = self._stamp, stamp(office.folder / EDITION_FILE)
        if before == self._stamp:
            return self.latest
        edition = None
        try:
            edition = read_edition(office.folder)
            found = self._under(edition or self.latest.edition, state)
        except UserError as error:
            return replace(self.latest, declined=declined_for(edition, error))
        self._keep(found)
        return found

    def _under(self, edition: Edition | None, state: State) -> TableSettings:
        now = self.latest
        if _texts(edition) == _texts(now.edition):
            return replace(now, edition=edition, declined=None)

        def vet(tried: TableSettings) -> None:
            self._around.vet(tried, state.terms_of(tried.rules.pool) is not None)
            _refuse_what_needs_a_start(now, tried)

        # A map that has been enrolled again since the start is not the one that is in use.
        return replace(read_under(edition, now.source, vet), devices=now.devices)

    def _keep(self, settings: TableSettings) -> None:
        try:
            if settings.edition:
                editions.keep(settings.edition, settings.data_dir, settings.id)
        except OSError as error:
            _log.warning("edition-not-kept", table=settings.id, why=error.strerror)


def _texts(edition: Edition | None) -> tuple[str, str]:
    return (edition.game, edition.settings) if edition else ("", "")


def _refuse_what_needs_a_start(now: TableSettings, new: TableSettings) -> None:
    """Chips are changed for a currency, and the broker's subscriptions for a pool."""
    pairs = {"currency": (now.currency, new.currency), "pool": (now.rules.pool, new.rules.pool)}
    changed = [f"the {what} to {to or 'none'}" for what, (was, to) in pairs.items() if was != to]
    if changed:
        raise UserError(
            f"It changes {' and '.join(changed)}, which needs a restart. Close the table, and "
            "restart its controller."
        )

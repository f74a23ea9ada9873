"""The courier's rounds. Each goes on whatever becomes of the others, or of the office."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from upcard.clock import wall_ms
from upcard.contract.office import CHECK_IN, CHECK_IN_MS, MAX_LINE, CheckedIn, CheckIn, Edition
from upcard.courier.belongings import LOOK_EVERY_MS, Keeper
from upcard.courier.duties import Duty
from upcard.courier.editions import install
from upcard.courier.post import Post, open_post
from upcard.courier.sending import Sender
from upcard.systemd import stay_alive
from upcard.table.digests import software_version
from upcard_config.errors import UserError

_CHECK_IN_PATIENCE_S = 10
_SEND_EVERY_MS = 1000

_log = structlog.get_logger()


async def run_courier(duty: Duty) -> None:
    """Until cancelled."""
    async with open_post(duty.office) as post, asyncio.TaskGroup() as tasks:
        courier = Courier(duty, post)
        tasks.create_task(courier.repeat(courier.check_in, CHECK_IN_MS))
        tasks.create_task(courier.repeat(courier.sender.send_all, _SEND_EVERY_MS))
        tasks.create_task(courier.repeat(courier.keeper.send_belongings, LOOK_EVERY_MS))
        await stay_alive()


class Courier:
    def __init__(self, duty: Duty, post: Post) -> None:
        self._duty, self._post = duty, post
        self.sender = Sender(post, duty.outbox)
        self.keeper = Keeper(post, duty.path)
        # As the office gave it in this run. The folder's may have been edited.
        self._edition: Edition | None = None
        self._troubles: dict[str, str] = {}

    async def repeat(self, job: Callable[[], Awaitable[None]], every_ms: int) -> None:
        """A trouble is logged once, and told to the office for as long as it lasts."""
        name = job.__name__
        while True:
            pause = asyncio.ensure_future(asyncio.sleep(every_ms / 1000))
            try:
                await job()
            except UserError as error:
                if self._troubles.get(name) != str(error):
                    _log.warning("courier-trouble", job=name, why=str(error))
                self._troubles[name] = str(error)
            else:
                if self._troubles.pop(name, None):
                    _log.info("courier-restored", job=name)
            await pause

    async def check_in(self) -> None:
        """A new edition is reported at once, so that the PC is not shown as behind for longer."""
        for _ in range(2):
            said = await asyncio.to_thread(self._standing)
            try:
                answer = await self._post.send(CHECK_IN, said, CheckedIn, _CHECK_IN_PATIENCE_S)
            except UserError:
                # It may come back from a backup, with fewer records or another edition.
                self._edition = None
                self.sender.forget()
                self.keeper.forget()
                raise
            await self._keep(answer.edition or self._edition)
            if answer.edition is None:
                return

    async def _keep(self, edition: Edition | None) -> None:
        """One that cannot be written is not counted as received."""
        known, self._edition = self._edition, None
        if edition:
            await asyncio.to_thread(install, edition, self._duty.office.folder)
        if edition and edition is not known:
            _log.info("edition-received", number=edition.number)
        self._edition = edition

    def _standing(self) -> CheckIn:
        received = self._edition.number if self._edition else 0
        standing = self._duty.standing(received)
        trouble = dict.fromkeys((*standing.trouble, *list(self._troubles.values())))
        return CheckIn(
            software=software_version(),
            digests=standing.digests,
            clock_ms=max(0, wall_ms()),
            received=received,
            in_force=standing.in_force,
            waiting=standing.waiting,
            backlog=self.sender.backlog,
            trouble=tuple(line.replace("\0", "")[:MAX_LINE] for line in trouble),
        )

"""The pool as a process: the real clock, broker, signals and service manager."""

import asyncio
import gc
import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

import structlog

from upcard.clock import wall_ms
from upcard.failures import first_of
from upcard.pool.book.terms import Terms
from upcard.pool.ledger.home import (
    has_ledger,
    need_folder,
    need_ledger,
    refuse_the_other_store,
    take_lease,
)
from upcard.pool.ledger.writer import Ledger
from upcard.pool.service.loop import PoolService
from upcard.pool.service.proposals import taking_proposals
from upcard.pool.service.standby import Standby
from upcard.pool.settings.file import PoolSettings
from upcard.process import forbid_core_dumps, until_stopped
from upcard.staff.roster import Roster
from upcard.systemd import notify
from upcard.twins import Holder
from upcard_config.errors import UserError
from upcard_drivers.mqtt.client import MqttBus
from upcard_drivers.mqtt.outbox import MAX_WAITING

if TYPE_CHECKING:
    from upcard.records.postgres.lease import Lease

# More than a full batch holds at once, so that it is seldom walked.
ALLOCATIONS_PER_COLLECTION = 20_000

log = structlog.get_logger()

Judge = Callable[[Terms], None]


def create_ledger(settings: PoolSettings) -> list[str]:
    """Returns what is wrong with the place where it is kept."""
    if has_ledger(settings):
        raise UserError(
            f"{settings.ledger}: this pool already has a ledger. Run it without --create."
        )
    lease = take_lease(settings.database) if settings.database else None
    Ledger.open(settings, wall_ms(), lease=lease).close()
    return lease.warnings if lease else []


def run_pool(settings: PoolSettings, judge: Judge) -> None:
    """`judge` is shown the terms in force, each time that this pool begins to serve."""
    forbid_core_dumps()
    # What has been loaded lives for ever, and a batch is garbage soon after its commit.
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    if settings.database:
        # A standby must not find out only when it is needed.
        settings.mqtt.password(), settings.mqtt.tls_context()
        refuse_the_other_store(settings)
        need_folder(settings)
        job = Standby(settings, settings.database).run(partial(_serve_a_turn, settings, judge))
        asyncio.run(until_stopped(_as_a_service(job)))
    else:
        need_ledger(settings)
        # The loop waits for its threads as it ends, so the ledger closes after any commit.
        with Ledger.open(settings, wall_ms()) as ledger:
            job = _serve(settings, judge, ledger, Holder.of_file(settings.ledger_path))
            asyncio.run(until_stopped(_as_a_service(job)))
    log.info("pool stopped", pool=settings.id)


async def _as_a_service(job: Awaitable[None]) -> None:
    try:
        await job
    finally:
        notify("STOPPING=1")


async def _serve_a_turn(
    settings: PoolSettings, judge: Judge, ledger: Ledger, lease: "Lease"
) -> None:
    await _serve(settings, judge, ledger, Holder.of_lock(lease.name), lease.is_held)


async def _serve(
    settings: PoolSettings,
    judge: Judge,
    ledger: Ledger,
    holder: Holder,
    may_speak: Callable[[], bool] = lambda: True,
) -> None:
    service = PoolService(
        settings,
        ledger,
        # Under one client id, a standby cuts its predecessor off, whose will is spent first.
        MqttBus(settings.mqtt, f"pool-{settings.id}", may_speak, in_flight=MAX_WAITING),
        boot=secrets.token_hex(6),
        wall_ms=wall_ms,
        offload=asyncio.to_thread,
        on_beat=lambda: notify("WATCHDOG=1"),
        holder=holder,
    )
    judge(service.terms)
    roster = Roster(settings.staff_file, settings.office)
    async with taking_proposals(settings.socket_path, roster, service.change):
        notify("READY=1")
        log.info("pool ready", pool=settings.id, ledger=str(ledger.path))
        try:
            await service.run()
        except ExceptionGroup as failures:
            raise first_of(failures) from None

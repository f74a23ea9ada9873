"""The running table. One task drains the inbox: decide, commit, and only then show and act."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

import structlog

from upcard.contract import topics
from upcard.contract.base import HEARTBEAT_MS, Refused
from upcard.failures import first_of
from upcard.records.errors import StoreUnavailable
from upcard.round.events.changes import SetupAdopted
from upcard.round.events.progressive import TermsTold
from upcard.round.events.table import RulesAdopted, Started
from upcard.round.inputs import Commanded, Configured, PoolHeard, Start, TwinMet
from upcard.round.state import State
from upcard.staff.roster import Roster
from upcard.systemd import notify
from upcard.table.batch import Batch
from upcard.table.commands.desk import Desk
from upcard.table.commands.keypad import Keypad
from upcard.table.commands.remote import Remote
from upcard.table.commands.scans import Scans
from upcard.table.devices.hardware import Hardware
from upcard.table.digests import digests, software_version
from upcard.table.inbox import Inbox, Letter, Sender
from upcard.table.losses import compare
from upcard.table.pool_link import PoolLink
from upcard.table.ratings import Ratings
from upcard.table.recovery import recover
from upcard.table.settings.file import TableSettings
from upcard.table.settings.setup import own_settings, setup_of
from upcard.table.surroundings import Surroundings
from upcard.table.views.account import Accounts
from upcard.table.views.log_lines import log_event
from upcard.table.views.publisher import Draft, Publisher
from upcard.table.views.steps import lamps
from upcard.table.watches.editions import EditionWatch
from upcard.table.watches.staff import StaffWatch
from upcard.twins import Claimant, SoleBus
from upcard_drivers.mqtt.bus import Bus, Delivery

if TYPE_CHECKING:
    from upcard.table.metrics import Metrics

_RETRY_COMMIT_S = 1.0

_log = structlog.get_logger()


class Controller:
    """Build it on the event loop that will run it. `state` is always what has been committed."""

    def __init__(
        self, settings: TableSettings, surroundings: Surroundings, metrics: "Metrics | None" = None
    ) -> None:
        self._around, self._metrics = surroundings, metrics
        self.state, self._accounts, self._last_record_ms, self._lost = recover(surroundings.journal)
        self._editions = EditionWatch(settings, self.state, surroundings)
        # The newest that the core has been given. It adopts them between rounds.
        self._settings = settings = self._editions.latest
        self._fault: str | None = None
        self._wake_ms: int | None = None
        self._beat_ms = 0

        self._inbox = inbox = Inbox(max(surroundings.wall_ms(), self.state.clock_ms + 1))
        roster = Roster(settings.staff_file, settings.office)
        self._desk = Desk(roster, inbox, surroundings, lambda: self._fault)
        self._staff = StaffWatch(settings, inbox, surroundings.offload, lambda: self.state)
        self._keypad = keypad = Keypad(self._desk, lambda: self.state, inbox.now_ms)
        self._scans = Scans(self._desk, keypad, lambda: self.state)
        self._hardware = Hardware(
            settings.devices, surroundings.ports, inbox, keypad.key, self._scans.heard
        )
        self._publisher: Publisher | None = None
        self._pool: PoolLink | None = None
        self._ratings: Ratings | None = None
        self._bus = self._sole_bus(surroundings.bus) if surroundings.bus else None
        if bus := self._bus:
            self._publisher = Publisher(settings, bus, surroundings)
            if settings.rules.pool:
                self._pool = PoolLink(settings.rules.pool, settings, bus, inbox, surroundings.boot)
            if surroundings.rate:
                rate = partial(surroundings.rate, settings.journal_path)
                self._ratings = Ratings(settings.id, bus, inbox, lambda: self.state, rate)

    async def run(self) -> None:
        """Until cancelled."""
        self._inbox.offer(self._start())
        try:
            async with asyncio.TaskGroup() as tasks:
                commands = (self._keypad.run(), self._scans.run())
                watches = (self._editions.run(self._inbox, lambda: self.state), self._staff.run())
                for job in (self._inbox.pulse(), *commands, *watches, *self._hardware.jobs()):
                    tasks.create_task(job)
                if self._bus and self._publisher:
                    tasks.create_task(self._listen(self._bus, self._publisher.will))
                notify("READY=1")
                while True:
                    await self._turn()
        except ExceptionGroup as failures:
            raise first_of(failures) from None

    def _sole_bus(self, bus: Bus) -> Bus:
        table, around = self._settings, self._around
        records = around.journal.head[0]
        me = Claimant("table", table.id, around.boot, around.holder, table.journal_path, records)
        return SoleBus(
            bus, me, lambda what: self._inbox.offer(TwinMet(what)), lambda: self.state.number
        )

    def _start(self) -> Start:
        now_ms = self._around.wall_ms()
        return Start(
            boot=self._around.boot,
            version=software_version(),
            digests=digests(self._settings),
            simulated=self._settings.simulated,
            devices=self._hardware.devices(),
            blind_ms=max(0, now_ms - (self._last_record_ms or now_ms)),
            lost=self._lost,
            own=own_settings(self._settings),
            configured=_configured(self._settings),
        )

    async def _listen(self, bus: Bus, will: Delivery) -> None:
        table = self._settings.id
        links = [each for each in (self._pool, self._ratings) if each]
        remote = Remote(table, bus, self._desk, self._around, self._inbox.now_ms)
        commands = topics.command(table)

        def deliver(delivery: Delivery) -> None:
            if delivery.topic == commands:
                remote.receive(delivery)
            for link in links:
                if delivery.topic in link.subscriptions:
                    link.receive(delivery)

        def on_link(up: bool) -> None:
            for link in links:
                link.on_link(up)

        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(remote.run())
            if self._ratings:
                tasks.create_task(self._ratings.run())
            await bus.run(
                subscriptions=(commands, *(each for link in links for each in link.subscriptions)),
                will=will,
                on_delivery=deliver,
                on_link=on_link,
            )

    async def _turn(self) -> None:
        letters = await self._inbox.take(min(self._beat_ms, self._wake_ms or self._beat_ms))
        batch = self._decide(letters)
        if batch.entries:
            began_ms = self._inbox.now_ms()
            accounts = self._accounts.after(batch.to_note)
            draft = await self._commit(batch, accounts)
            committed_ms = self._inbox.now_ms()
            self.state, self._accounts = batch.state, accounts
            self._act(batch, draft)
            if self._metrics and letters:
                latency_ms = self._inbox.now_ms() - letters[0].at_ms
                self._metrics.acted(latency_ms, committed_ms - began_ms)
        self._wake_ms = batch.wake_ms
        if self._pool:
            self._pool.follow(self.state)
            if any(isinstance(letter.what, PoolHeard) for letter in letters):
                self._pool.compared()
        for sender, refused in batch.answers:
            sender.answer(refused)
        self._beat()

    def _decide(self, letters: list[Letter]) -> Batch:
        now_ms = self._inbox.now_ms()
        wall_offset_ms = self._around.wall_ms() - now_ms
        batch = Batch(self._settings.rules, self.state, self._wake_ms, wall_offset_ms)

        def record(sender: Sender, refused: Refused) -> None:
            what = letter.what
            command, by = (what.action.do, what.by) if isinstance(what, Commanded) else ("", None)
            if refusal := self._desk.to_record(sender.source, refused, command, by):
                batch.decide(letter.at_ms, refusal)

        for letter in letters:
            if isinstance(letter.what, PoolHeard):
                lacking = compare(self._around.journal, batch.state, letter.what.heard)
                batch.read(letter._replace(what=lacking), record)
            else:
                batch.read(letter, record)
        batch.catch_up(now_ms)
        if (latest := self._editions.latest) is not self._settings:
            self._settings, batch.rules = latest, latest.rules
            batch.decide(now_ms, _configured(latest))
        return batch

    async def _commit(self, batch: Batch, accounts: Accounts) -> Draft | None:
        """Play stands still until the journal takes the batch. Observations wait in the inbox.

        The terminal's next screen is drafted while the disk works.
        """
        append, draft = partial(self._around.journal.append, batch.entries), None

        def meanwhile() -> None:
            nonlocal draft
            draft = self._draft(batch.state, accounts, None)

        while True:
            try:
                await self._around.offload(append, meanwhile)
                break
            except StoreUnavailable as error:
                if self._metrics:
                    self._metrics.commit_failed()
                if self._fault is None:
                    _log.error("journal-fault", table=self._settings.id, why=str(error))
                    self._fault = (
                        "Play is stopped: the journal cannot be written. The disk may be full or "
                        "read-only. Call a technician; play resumes when it is cured."
                    )
                    self._show(self._draft(self.state, self._accounts, self._fault))
                self._beat()
                await asyncio.sleep(_RETRY_COMMIT_S)
        if self._fault:
            _log.info("journal-restored", table=self._settings.id)
            self._fault = None
        return draft

    def _act(self, batch: Batch, draft: Draft | None) -> None:
        if any(isinstance(event, SetupAdopted) for event in batch.events):
            if self._publisher:
                self._publisher.adopt(self._settings)
                draft = self._draft(self.state, self._accounts, None)
            if self._pool:
                self._pool.adopt(self._settings, self.state.rules or self._settings.rules)
        self._show(draft)
        # At a start too, because the last run may have ended before its anchor was taken.
        restarted = isinstance(batch.events[0], Started) and self.state.round is None
        if self._pool and self.state.previous and (batch.closed_a_round or restarted):
            journal = self._around.journal
            self._pool.anchor(journal.id, self.state.previous.round.number, *journal.anchor())
        for entry, event in zip(batch.entries, batch.events, strict=True):
            log_event(self._settings.id, entry.round, event)
        repriced = any(isinstance(e, Started | TermsTold | RulesAdopted) for e in batch.events)
        if repriced and self.state.rules and self.state.pool_terms:
            self._around.judge_terms(self.state.rules, self.state.pool_terms)

    def _draft(self, state: State, accounts: Accounts, fault: str | None) -> Draft | None:
        if self._publisher is None:
            return None
        rules = state.rules or self._settings.rules
        return self._publisher.draft(rules, state, accounts, fault, self._inbox.now_ms())

    def _show(self, draft: Draft | None) -> None:
        state = self.state
        rules = state.rules or self._settings.rules
        if self._publisher and draft:
            self._publisher.show(draft)
        # Until this start is on record, the state is the last run's, and must move no card.
        if state.boot == self._around.boot:
            self._hardware.obey(state, lamps(rules, state, self._fault))

    def _beat(self) -> None:
        """From the loop that does the work, so that a stuck table also falls silent."""
        if self._inbox.now_ms() < self._beat_ms:
            return
        self._beat_ms = self._inbox.now_ms() + HEARTBEAT_MS
        notify("WATCHDOG=1")
        if self._publisher:
            self._publisher.beat()
        if self._pool:
            self._pool.beat()
        if self._metrics:
            self._metrics.observe(self.state, self._around.bus.waiting if self._around.bus else 0)


def _configured(settings: TableSettings) -> Configured:
    return Configured(setup_of(settings, software_version(), digests(settings)), settings.declined)

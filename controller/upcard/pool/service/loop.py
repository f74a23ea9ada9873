"""The running pool. One task takes what has arrived, decides, commits it all at once, and answers.

While a commit is on its way to the disk, the next batch gathers. So a slow disk or a busy floor
makes commits larger, and not more numerous.
"""

import asyncio
import contextlib
import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import structlog

from upcard.contract import topics
from upcard.contract.base import HEARTBEAT_MS, Refused
from upcard.contract.pool import Answer, Sent
from upcard.offload import Offload
from upcard.pool.book.book import Book, OutOfReach
from upcard.pool.book.continuity import hold_to
from upcard.pool.book.draws import Chance
from upcard.pool.book.entries import Broken, Changed, Drawn, Entry, PoolAlarm, Refusal, Standing
from upcard.pool.book.heard import LATEST_REQUESTS, last_heard
from upcard.pool.book.terms import Terms, differences
from upcard.pool.ledger.writer import Ledger
from upcard.pool.service.announcer import Announcer
from upcard.pool.service.gate import Admitted, Gate, Stopped
from upcard.pool.settings.file import PoolSettings
from upcard.records.errors import StoreUnavailable
from upcard.twins import SIMULATED, Claimant, Holder, SoleBus
from upcard_drivers.mqtt.bus import Bus, Delivery
from upcard_drivers.mqtt.outbox import MAX_WAITING

INBOX_LIMIT = 20_000
BATCH_LIMIT = 200
# Leaves the outbox room for a batch's answers, and as many again, so that it drops none.
UNSENT_LIMIT = MAX_WAITING - 2 * BATCH_LIMIT
UNSENT_RETRY_MS = 2
COMMIT_RETRY_MS = 1000

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class _Proposed:
    changed: Changed
    outcome: "asyncio.Future[Entry]"


class PoolService:
    def __init__(
        self,
        settings: PoolSettings,
        ledger: Ledger,
        bus: Bus,
        *,
        boot: str,
        wall_ms: Callable[[], int],
        offload: Offload,
        on_beat: Callable[[], None] = lambda: None,
        holder: Holder = SIMULATED,
        chance: Chance | None = None,
    ) -> None:
        """`on_beat` is called for as long as the loop is alive. A simulation seeds `chance`."""
        self._settings = settings
        self._ledger = ledger
        me = Claimant("pool", settings.id, boot, holder, settings.ledger_path, ledger.head[0])
        self._bus = bus = SoleBus(bus, me, self._name_twin)
        self._wall_ms = wall_ms
        self._offload = offload
        self._on_beat = on_beat
        self._book = Book(ledger.state(), ledger, chance or secrets.SystemRandom())
        self._announcer = Announcer(settings, bus, boot, wall_ms)
        self._gate = Gate()
        self._inbox: deque[Admitted | Stopped | _Proposed | PoolAlarm] = deque()
        self._unanswered: set[Delivery] = set()
        self._wake = asyncio.Event()
        self._beat_due = True
        self._writable = True
        self._linked = False

    @property
    def terms(self) -> Terms:
        return self._book.state.terms

    async def run(self) -> None:
        """Serve until cancelled."""
        self._warn_of_unapproved_terms()
        for table, broken in self._book.state.breaks.items():
            _log_break(broken, table=table)
        self._announcer.show(self._book.state, self._ledger.head)
        link = self._bus.run(
            subscriptions=[topics.pool_request(self._settings.id, "+")],
            will=self._announcer.will,
            on_delivery=self._receive,
            on_link=self._note_link,
        )
        async with asyncio.TaskGroup() as tasks:
            for job in (self._work(), self._keep_time(), self._announcer.run(), link):
                tasks.create_task(job)

    async def change(self, changed: Changed) -> Entry:
        """Make a change that two identified people ask for. Returns once it is committed."""
        if not self._writable:
            raise Refused("unwritable", "The ledger cannot be written. Cure that, then try again.")
        proposed = _Proposed(changed, asyncio.get_running_loop().create_future())
        self._inbox.append(proposed)
        self._wake.set()
        return await asyncio.shield(proposed.outcome)

    def _receive(self, delivery: Delivery) -> None:
        if len(self._inbox) >= INBOX_LIMIT:
            return
        # Tables resend while they wait. A pool that is behind would never catch up with the copies.
        if len(self._inbox) >= BATCH_LIMIT and delivery in self._unanswered:
            return
        admitted = self._gate.admit(delivery, asyncio.get_running_loop().time())
        if isinstance(admitted, Admitted):
            self._unanswered.add(delivery)
        if admitted is not None:
            self._inbox.append(admitted)
            self._wake.set()

    def _note_link(self, up: bool) -> None:
        self._linked = up

    def _name_twin(self, message: str) -> None:
        self._inbox.append(PoolAlarm(code="twin", message=message))
        self._wake.set()

    async def _keep_time(self) -> None:
        """Only asks for a heartbeat. The worker sends it, so that a stuck pool falls silent."""
        while True:
            await asyncio.sleep(HEARTBEAT_MS / 1000)
            self._beat_due = True
            self._wake.set()

    async def _work(self) -> None:
        while True:
            if self._beat_due:
                self._beat()
            if self._linked and self._bus.waiting > UNSENT_LIMIT:
                await asyncio.sleep(UNSENT_RETRY_MS / 1000)
            elif self._inbox:
                await self._serve_batch()
                await asyncio.sleep(0)
            else:
                self._wake.clear()
                await self._wake.wait()

    async def _serve_batch(self) -> None:
        answers: list[tuple[str, Answer]] = []
        made: list[tuple[_Proposed, Entry]] = []
        batch = [self._inbox.popleft() for _ in range(min(len(self._inbox), BATCH_LIMIT))]
        requests = [each for each in batch if isinstance(each, Admitted)]
        if self._settings.database:
            await self._read_ahead(requests)
        at_ms = self._wall_ms()
        for item in batch:
            match item:
                case Admitted(table, sent):
                    hold_to(self._book, table, sent, self._ledger, at_ms)
                    # Any answer would be final. With none, the table goes on asking.
                    with contextlib.suppress(OutOfReach):
                        answers.append((table, self._serve(table, sent, at_ms)))
                case Stopped(table, code, message, answer):
                    self._book.complain(table, code, message, at_ms)
                    answers += [(table, answer)] if answer else []
                case PoolAlarm() as alarm:
                    self._book.note("", alarm, at_ms)
                case _Proposed(changed, outcome) as proposed:
                    try:
                        made.append((proposed, self._book.change(changed, at_ms)))
                    except Refused as refused:
                        outcome.set_exception(refused)
        await self._commit()
        self._unanswered.difference_update(each.delivery for each in requests)
        for table, reply in answers:
            topic = topics.pool_answer(self._settings.id, table)
            self._bus.send(topic, reply.model_dump_json().encode())
        for proposed, entry in made:
            proposed.outcome.set_result(entry)

    async def _read_ahead(self, batch: list[Admitted]) -> None:
        requests = [(each.table, each.sent.id) for each in batch]
        for each in batch:
            if (follows := each.sent.follows) and not self._ledger.remembers(each.table, follows):
                requests.append((each.table, follows))
        seqs = [each.sent.head.entry for each in batch if each.sent.head]
        await self._offload(lambda: self._ledger.read_ahead(requests, seqs))

    def _serve(self, table: str, sent: Sent, at_ms: int) -> Answer:
        answer, state = self._book.serve(table, sent.request(), at_ms), self._book.state
        # A ledger that is itself behind has no last word on what a table did.
        if sent.asks and table in state.admitted and not state.breaks:
            heard = last_heard(state, table, self._ledger.latest_requests(table, LATEST_REQUESTS))
            return answer.model_copy(update={"heard": heard})
        return answer

    async def _commit(self) -> None:
        """Retry until it lands, so that claims keep the order in which they came."""
        entries = self._book.unwritten
        if not entries:
            return
        while not await self._try_commit(entries):
            self._beat()
            await asyncio.sleep(COMMIT_RETRY_MS / 1000)
        self._book.committed()
        self._announcer.show(self._book.state, self._ledger.head)
        for entry in entries:
            if entry.lasting:
                _log_entry(entry)

    async def _try_commit(self, entries: list[Entry]) -> bool:
        try:
            await self._offload(lambda: self._ledger.append(entries))
        except StoreUnavailable as error:
            if self._writable:
                log.error("the ledger cannot be written; the progressive is closed", why=str(error))
            self._writable = False
            return False
        if not self._writable:
            log.info("the ledger can be written again; the progressive is open")
            self._writable = self._beat_due = True
        return True

    def _beat(self) -> None:
        self._beat_due = False
        behind_ms = self._ledger.watermark.behind_ms(self._wall_ms())
        self._announcer.beat(behind_ms=behind_ms, online=self._writable)
        self._on_beat()

    def _warn_of_unapproved_terms(self) -> None:
        currency = self._settings.currency
        in_force = self._book.state.terms.in_words(currency)
        for name, kept, ignored in differences(in_force, self._settings.terms.in_words(currency)):
            log.warning(
                "an edited term is ignored until two people run `upcard meter --apply`",
                term=name,
                in_force=kept,
                edited=ignored,
            )


def _log_break(broken: Broken, **where: object) -> None:
    log.error(
        "the pool takes no money until two people run `upcard recover`",
        **where,
        code=broken.code,
        why=broken.message,
    )


def _log_entry(entry: Entry) -> None:
    where = {"entry": entry.seq, "table": entry.table}
    match entry.event:
        case PoolAlarm(code=code, message=message) | Refusal(code=code, message=message):
            log.error("alarm", **where, code=code, why=message)
        case Broken() as broken:
            _log_break(broken, **where)
        case Standing(code=None):
            log.info("table joined", **where)
        case Standing(code=code, message=message):
            log.warning("table refused", **where, code=code, why=message)
        case Drawn() as drawn:
            log.info("secret drawn", **where, jackpot=drawn.level, commitment=drawn.commitment)
        case _:
            log.info(entry.kind, **where, meter_cents=entry.balances.cents("meter"))

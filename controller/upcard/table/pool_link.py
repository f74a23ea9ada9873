"""The table's side of a progressive pool: joining, and sending what the journal says is owed.

Money requests go one at a time, oldest first, and again until answered, so their order holds
however the network loses, repeats or reorders them.
"""

from pydantic import ValidationError

from upcard.contract import topics
from upcard.contract.pool import Anchor, Answer, Join, Mark, PoolStatus, Request, Sent
from upcard.heartbeat import Heartbeats, is_a_late_will
from upcard.round.inputs import PoolAnswer, PoolHealth, PoolHeard, PoolJoined
from upcard.round.rules import Rules
from upcard.round.state import State
from upcard.table.inbox import Inbox
from upcard.table.settings.file import TableSettings
from upcard_config.errors import UserError
from upcard_drivers.mqtt.bus import Bus, Delivery

# Three heartbeats, so that one lost message refuses no bet.
SILENCE_MS = 4600
_REJOIN_MS = 30_000
_UNREACHABLE = "The progressive cannot be reached, so it takes no bets."


def refuse_another_pool(settings: TableSettings, state: State) -> None:
    """A request names no pool, so one sent to another would move the wrong meter."""
    pool = state.rules.pool if state.rules else None
    claims = any(prize.claim for prize in state.prizes)
    owed = state.requests or claims or (state.round and state.round.progressive_bets)
    if owed and pool != settings.rules.pool:
        raise UserError(
            f"{settings.path}: progressive.pool: this table has bets or prizes that the pool "
            f'"{pool}" has not settled. Name that pool again, and change it once they are settled. '
            "If it is lost for good, see docs/recovery.md."
        )


def _join_for(settings: TableSettings, rules: Rules) -> Join:
    return Join(
        name=settings.name,
        simulated=settings.simulated,
        currency=settings.currency,
        terms=rules.game.progressive_terms(),
        pays_wins=True,
    )


class PoolLink:
    def __init__(self, pool: str, settings: TableSettings, bus: Bus, inbox: Inbox, boot: str):
        self._pool, self._bus, self._inbox, self._boot = pool, bus, inbox, boot
        self._requests = topics.pool_request(pool, settings.id)
        self._status = topics.pool_status(pool)
        self.subscriptions = (self._status, topics.pool_answer(pool, settings.id))
        self._join = _join_for(settings, settings.rules)
        self._pool_boot = ""
        self._heartbeats = Heartbeats(inbox.now_ms)
        self._heard_ms: int | None = None
        self._joins = 0
        self._joining: Request | None = None
        self._refusal: tuple[str, int] | None = None
        self._joined = False
        self._money: Request | None = None
        self._anchor: Request | None = None
        self._recorded_trouble = State().pool_trouble
        self._started = self._compared = False
        self._served: str | None = None
        self._unnumbered = False
        self._head: Mark | None = None
        self._just_resent: set[str] = set()

    def receive(self, delivery: Delivery) -> None:
        try:
            if delivery.topic == self._status:
                self._on_status(PoolStatus.model_validate_json(delivery.payload), delivery.retained)
            elif not delivery.retained:
                self._on_answer(Answer.model_validate_json(delivery.payload))
        except ValidationError:
            return  # As good as lost: the request is sent again.
        self._report()

    def on_link(self, up: bool) -> None:
        if not up:
            self._heard_ms = None
            self._report()

    def follow(self, state: State) -> None:
        """Called only with committed state, so no request is sent before it is saved."""
        self._recorded_trouble = state.pool_trouble
        self._served = state.served if state.rules and state.rules.pool == self._pool else None
        self._unnumbered = state.served_unnumbered
        oldest = state.requests[0] if state.requests else None
        if not self._started and state.boot == self._boot:
            self._started, self._money = True, oldest
            self._resend(unheard=bool(self._pool_boot))
        elif oldest is not self._money:
            self._money = oldest
            self._send(oldest)

    def adopt(self, settings: TableSettings, rules: Rules) -> None:
        """No progressive bet is taken under a new paytable until the pool has agreed to it."""
        before, self._join = self._join, _join_for(settings, rules)
        if self._join != before and self._pool_boot:
            self._ask_to_join()
            self._send(self._joining)
            self._report()

    def compared(self) -> None:
        """Until any loss is on record, a new request could replace what the pool last heard."""
        self._compared = True
        self._resend()

    def anchor(self, journal: str, number: int, seq: int, head: str) -> None:
        """Only the latest is resent, because it vouches for every record before it."""
        body = Anchor(journal=journal, round=number, seq=seq, head=head)
        self._anchor = Request(id=f"{self._boot}-anchor-{seq}", body=body)
        self._send(self._anchor)

    def beat(self) -> None:
        if self._refusal and self._inbox.now_ms() - self._refusal[1] >= _REJOIN_MS:
            self._refusal = self._refusal[0], self._inbox.now_ms()
            self._ask_to_join()
        # At the first heartbeat, and then at every other. A pool that has not answered a copy
        # either is most likely behind, and must read each one that a whole floor sends.
        due = [request for request in self._unanswered() if request.id not in self._just_resent]
        self._just_resent = {request.id for request in due}
        for request in due:
            self._send(request)
        self._report()

    def _unanswered(self) -> list[Request]:
        return [request for request in (self._joining, self._money, self._anchor) if request]

    def _resend(self, *, unheard: bool = False) -> None:
        for request in self._unanswered():
            self._send(request, unheard=unheard)

    def _on_status(self, status: PoolStatus, retained: bool) -> None:
        was_heard = self._is_heard()
        if is_a_late_will(status, self._pool_boot):
            return
        if not status.online:
            self._heard_ms = None
            return
        # One that proves nothing may be a dead pool's, but is still worth a try.
        if self._heartbeats.prove_life(status, retained=retained):
            self._heard_ms = self._inbox.now_ms()
        if status.boot != self._pool_boot:
            self._pool_boot = status.boot
            self._ask_to_join()
        else:
            # Only a pool that has taken this table is known to have all that it heard before.
            self._head = status.head if self._joined else self._head
            if was_heard:
                return
        self._resend(unheard=True)

    def _on_answer(self, answer: Answer) -> None:
        self._heard_ms = self._inbox.now_ms()
        if self._joining and answer.id == self._joining.id:
            if answer.heard and not self._inbox.offer(PoolHeard(answer.heard)):
                return
            if answer.ok and not self._inbox.offer(PoolJoined(answer.terms)):
                return
            # A pool of release 1 has nothing to say.
            self._compared |= answer.heard is None and answer.code != "stopped"
            self._joining, self._joined = None, answer.ok
            self._refusal = None if answer.ok else (answer.message, self._inbox.now_ms())
            if answer.ok:
                self._resend()
        elif answer.code == "not-joined":
            if self._joined:
                self._ask_to_join()
                self._send(self._joining)
        elif self._anchor and answer.id == self._anchor.id:
            self._anchor = None
        elif self._money and answer.id == self._money.id:
            self._inbox.offer(PoolAnswer(answer))

    def _ask_to_join(self) -> None:
        self._joins += 1
        self._joined = False
        self._joining = Request(id=f"{self._boot}-join-{self._joins}", body=self._join)

    def _is_heard(self) -> bool:
        return self._heard_ms is not None and self._inbox.now_ms() - self._heard_ms < SILENCE_MS

    def _report(self) -> None:
        trouble: str | None = _UNREACHABLE
        if self._is_heard() and self._joined:
            trouble = None
        elif self._is_heard() and self._refusal:
            trouble = f"The progressive refused this table: {self._refusal[0]}"
        if trouble != self._recorded_trouble and self._inbox.offer(PoolHealth(trouble)):
            self._recorded_trouble = trouble

    def _send(self, request: Request | None, *, unheard: bool = False) -> None:
        # Sending into an outage would only pile up copies in the outbox and the bridge.
        joins = request is self._joining
        if (
            request
            and self._started
            and (joins or self._compared)
            and (unheard or self._is_heard())
        ):
            sent = Sent(
                id=request.id,
                body=request.body,
                follows=self._served,
                unnumbered=True if self._served and self._unnumbered else None,
                head=self._head if joins else None,
                asks=None if self._compared else "heard",
            )
            self._bus.send(self._requests, sent.model_dump_json(exclude_none=True).encode())

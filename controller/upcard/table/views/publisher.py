"""Puts the views on their topics, each only when it has changed."""

from typing import Any, NamedTuple

from upcard.contract import topics, views
from upcard.contract.base import Snapshot, Status
from upcard.round.admission import allowed
from upcard.round.rules import Rules
from upcard.round.state import State
from upcard.table.settings.file import TableSettings
from upcard.table.surroundings import Surroundings
from upcard.table.views import staff
from upcard.table.views.account import Accounts
from upcard.table.views.info import table_info
from upcard.table.views.moves import moves_now
from upcard.table.views.recall import RecentRounds, rounds_per_hour
from upcard.table.views.rounds import current_round, finished_round
from upcard.table.views.steps import next_step
from upcard_drivers.mqtt.bus import Bus, Delivery

# Two clocks that are read one after the other differ a little, which is no cause to publish.
_STEP_MS = 1000


class _Written(NamedTuple):
    topic: str
    fields: dict[str, Any]
    payload: bytes


class Draft(NamedTuple):
    """What the terminal is to be sent, and what the other views will be made from."""

    first: list[_Written]
    rules: Rules
    state: State
    accounts: Accounts
    live: views.RoundView
    shared: staff.StaffFields
    progressive: views.ProgressiveView | None


class Publisher:
    def __init__(self, settings: TableSettings, bus: Bus, around: Surroundings) -> None:
        self._settings, self._bus, self._around = settings, bus, around
        self._seq = self._offset_ms = 0
        self._shown: dict[str, dict[str, Any]] = {}
        self._rules: Rules | None = None
        self._recent = RecentRounds()

    @property
    def will(self) -> Delivery:
        offline = Status(online=False, boot=self._around.boot).model_dump_json().encode()
        return Delivery(topics.table_status(self._settings.id), offline, retained=True)

    def adopt(self, settings: TableSettings) -> None:
        self._settings, self._rules = settings, None

    def beat(self) -> None:
        now_ms = self._around.wall_ms()
        behind_ms = self._around.journal.watermark.behind_ms(now_ms)
        status = Status(online=True, boot=self._around.boot, at_ms=now_ms, behind_ms=behind_ms)
        self._bus.retain(topics.table_status(self._settings.id), status.model_dump_json().encode())

    def draft(
        self, rules: Rules, state: State, accounts: Accounts, fault: str | None, now_ms: int
    ) -> Draft:
        """Sends nothing, so it may be of a state that is still being committed.

        `now_ms` is by the table's own clock, which does not follow when the wall's is set.
        """
        table, first = self._settings.id, []
        if rules is not self._rules:
            info = table_info(self._settings, rules)
            fields = {name: getattr(info, name) for name in info.model_fields_set}
            first += self._write(topics.table_info(table), views.TableInfo, **fields)
        live = current_round(rules, state, accounts.of(state.number))
        moves, progressive = moves_now(accounts, state, live), staff.progressive(rules, state)
        shared = staff.staff_fields(table, rules, state, fault)
        if abs((offset_ms := self._around.wall_ms() - now_ms) - self._offset_ms) > _STEP_MS:
            self._offset_ms = offset_ms
        shared["holds"], shared["warnings"] = (
            tuple(
                each.model_copy(update={"at_ms": each.at_ms + self._offset_ms}) for each in raised
            )
            for raised in (shared["holds"], shared["warnings"])
        )
        first += self._write(
            topics.dealer_state(table),
            views.DealerState,
            **shared,
            step=next_step(rules, state, fault, moves),
            notice=staff.notice(rules, state),
            round=live,
            checks=staff.checks(state.round),
            progressive=progressive,
            blind_seats=staff.blind_seats(state),
            moves=moves,
            allowed=allowed(state),
            sessions=staff.sessions(state),
            limits=staff.limits(rules, state),
        )
        return Draft(first, rules, state, accounts, live, shared, progressive)

    def show(self, draft: Draft) -> None:
        """Of committed state, and the last that was drafted."""
        first, self._rules, state, accounts, live, shared, progressive = draft
        self._send(first)
        table = self._settings.id
        self._recent.follow(accounts.recent)
        public = self._write(
            topics.public_state(table),
            views.PublicState,
            table=table,
            phase=state.phase,
            paused=bool(shared["fault"]) or state.held,
            round=live,
            previous=_previous(state, self._recent.newest),
        )
        self._send(public)
        pit = self._write(
            topics.pit_state(table),
            views.PitState,
            **shared,
            round=state.number,
            rounds_per_hour=rounds_per_hour(accounts.recent),
            progressive=progressive,
        )
        self._send(pit)
        self._send(self._write_recall(table))

    def _write_recall(self, table: str) -> list[_Written]:
        topic, fields = topics.recall(table), {"rounds": self._recent.told}
        if fields == self._shown.get(topic):
            return []
        empty = views.Recall(**self._stamp(), table=table, rounds=())
        return [_Written(topic, fields, self._recent.within(empty))]

    def _write(self, topic: str, kind: type[Snapshot], /, **fields: Any) -> list[_Written]:
        """The fields are compared, because each snapshot has a new number and time."""
        if fields == self._shown.get(topic):
            return []
        snapshot = kind(**self._stamp(), **fields)
        return [_Written(topic, fields, snapshot.model_dump_json().encode())]

    def _stamp(self) -> dict[str, Any]:
        self._seq += 1
        return {"boot": self._around.boot, "seq": self._seq, "at_ms": self._around.wall_ms()}

    def _send(self, written: list[_Written]) -> None:
        for topic, fields, payload in written:
            self._shown[topic] = fields
            self._bus.retain(topic, payload)


def _previous(state: State, newest: views.RoundView | None) -> views.RoundView | None:
    if state.phase != "betting" or state.previous is None:
        return None
    # An archive may have taken the round's records, and left only a checkpoint.
    return newest or finished_round(state.previous.round, state.prizes)

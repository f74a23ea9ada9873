"""A recorded round, decided again by the core under other rules. Nothing is written.

Each round starts from the recorded state, so a difference in one cannot spoil the next. The people
did not wait for these rules, so the round also moves on whenever they did.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from math import inf

from upcard.audit.trial.recordings import Recording
from upcard.contract import commands as do
from upcard.contract.base import Refused
from upcard.game.bets import Bet
from upcard.round import inputs
from upcard.round.checks.bets import hold_queries
from upcard.round.decide import decide
from upcard.round.deviations import CATALOGUE
from upcard.round.events import bets, play, sensing, table
from upcard.round.events.base import Event
from upcard.round.places import Place, Spot
from upcard.round.rules import Rules
from upcard.round.state import State
from upcard.round.steps import lock
from upcard.round.steps.trial import following, unseen_lock, unseen_reveal
from upcard.round.turn import Turn
from upcard.round.values import CardEntry, Change, Deviation, Stake

# What people did to the table and its decks, which no setting decides.
_FACTS = (
    *(table.TableOpened, table.TableClosed, table.DealerChanged, table.SpotSet, table.ByHandSet),
    *(sensing.DecksChanged, sensing.DeckRetired, sensing.ShuffleDiscarded, sensing.ShuffleGone),
    *(sensing.OrderCompleted, bets.SpotFaulted),
)
# An alarm, a call or a stray card is on record only as the deviation that it raised.
_REPORTED = (
    *("jam", "shuffle-jam", "lid-open", "device-warning", "stray-cards"),
    *("exposed-card", "misdeal", "dispute"),
)


def decided_again(recording: Recording, rules: Rules) -> list[Event]:
    """The events that these rules make of it, up to its close."""
    core = _Core(recording, rules)
    for at_ms, event in recording.events:
        core.wait_until(at_ms)
        if core.closed:
            break
        core.follow(event)
    closes = (n for n, event in enumerate(core.events) if isinstance(event, play.RoundClosed))
    return core.events[: next(closes, None)]


class _Core:
    def __init__(self, recording: Recording, rules: Rules) -> None:
        self._recording = recording
        self._recorded = live = recording.round
        procedure = rules.procedure.model_copy(update={"observe_only": True})
        kinds = (event.kind for _, event in recording.events)
        before_decisions = takewhile(play.DecisionsOpened.kind.__ne__, kinds)
        if live.deal.sixth is None and play.CardsInDoubt.kind in before_decisions:
            # Nobody was asked for the sixth card of a deal that was thought to be spoiled.
            procedure = procedure.model_copy(update={"up_card": "unchecked"})
        self._rules = rules.model_copy(update={"procedure": procedure})
        self._state = replace(recording.opening, rules=self._rules, holds=(), prizes=(), press=None)
        self._now_ms = 0
        self._wake_ms: int | None = None
        self.events: list[Event] = []

    @property
    def closed(self) -> bool:
        return self._state.number > self._recorded.number

    def wait_until(self, at_ms: int) -> None:
        while self._wake_ms is not None and self._wake_ms <= at_ms and not self.closed:
            self._now_ms = self._wake_ms
            self._give(inputs.Tick())
        self._now_ms = at_ms

    def follow(self, event: Event) -> None:
        phase, inferred = self._state.phase, self._recorded.inferred
        match event:
            case play.Locked(shuffle=shuffle) if phase == "betting" and "lock" in inferred:
                self._take(lambda turn: unseen_lock.infer(turn, shuffle))
            case play.Locked() as locked if phase == "betting":
                self._take(lambda turn: _lock_as_pressed(turn, locked, self._recording))
            case play.Revealed() if phase != "settling" and "reveal" not in inferred:
                self._reveal_as_pressed()
            case play.RoundClosed() if self._recorded.refunds is None:
                self._take(following.finish)
            case table.Deviated(deviation=raised) if raised.code in _REPORTED:
                self._take(lambda turn: _report(turn, raised))
            case _ if isinstance(event, _FACTS):
                self._take(lambda turn: turn.record(event))
            case _:
                for what in _inputs(event, self._state):
                    with suppress(Refused):
                        self._give(what)

    def _reveal_as_pressed(self) -> None:
        """These rules wait longer for a still felt. It is left as it was, since paying came next.

        Only what was passing goes on: a sleeve leaves, and a restacked bet comes back.
        """
        now_ms = self._now_ms
        for change in _passing(self._rules, self._state, self._recording):
            if self._wait_for_press(change.at_ms):
                self._now_ms = max(self._now_ms, change.at_ms)
                self._give(inputs.Spots((change,)))
        self._wait_for_press(inf)
        self._now_ms = now_ms
        self._take(_reveal_now)

    def _wait_for_press(self, until_ms: float) -> bool:
        """Whether it is waiting still."""
        while self._state.press and self._wake_ms is not None and self._wake_ms <= until_ms:
            self._now_ms = self._wake_ms
            self._give(inputs.Tick())
        return self._state.press is not None

    def _give(self, what: inputs.Happening) -> None:
        events, self._state, self._wake_ms = decide(
            self._rules, self._state, inputs.Input(self._now_ms, what)
        )
        self.events += events

    def _take(self, step: Callable[[Turn], None]) -> None:
        turn = Turn(self._rules, self._state, self._now_ms)
        step(turn)
        self._state = turn.state
        self.events += turn.events
        self._give(inputs.Tick())


def _lock_as_pressed(turn: Turn, locked: play.Locked, recording: Recording) -> None:
    """These rules would have waited longer, and so left out a sleeve or found a restacked bet."""
    taken = {seat: dict(bets) for seat, bets in locked.bets.items()}
    for seat, spots in turn.rules.bet_spots.items():
        for bet, spot in spots.items():
            if bet == Bet.PLAY or bet.pooled or not _was_passing(turn, spot, recording):
                continue
            if taken.setdefault(seat, {}).pop(bet, None) is None:
                taken[seat][bet] = Stake()
    placed = {seat: taken[seat] for seat in sorted(taken) if taken[seat]}
    lock.take_bets(turn, placed, locked.dealer, locked.shuffle, sampled=locked.sampled)


def _was_passing(turn: Turn, spot: Spot, recording: Recording) -> bool:
    """The spot was as it is now only for a moment, and then stayed the other way."""
    sight, timing = turn.state.sight(spot), turn.rules.timing
    changes = (change for change in _changes(recording) if change.spot == spot)
    times_ms = (change.at_ms for change in changes if change.at_ms > sight.at_ms)
    ends_ms, next_ms = next(times_ms, inf), next(times_ms, inf)
    moment_ms = timing.brush_ms if sight.covered else timing.restack_ms
    stayed = next_ms > ends_ms + timing.restack_ms
    return sight.covered is not None and ends_ms - sight.at_ms < moment_ms and stayed


def _passing(rules: Rules, state: State, recording: Recording) -> Iterator[Change]:
    """The changes to come on each bet spot, until it stays as it is for more than a moment."""
    timing = rules.timing
    spots = (spot for each in rules.bet_spots.values() for spot in each.values())
    last = {spot: (state.sight(spot).covered, state.sight(spot).at_ms) for spot in spots}
    for change in _changes(recording):
        covered, at_ms = last.get(change.spot, (None, inf))
        if at_ms < change.at_ms < at_ms + (timing.brush_ms if covered else timing.restack_ms):
            last[change.spot] = change.covered, change.at_ms
            yield change


def _changes(recording: Recording) -> Iterator[Change]:
    sensed = (event for _, event in recording.events if isinstance(event, sensing.Sensed))
    return (change for event in sensed for change in event.changes)


def _reveal_now(turn: Turn) -> None:
    """Where the press came to nothing, or was never made under these rules."""
    if turn.state.round and turn.state.phase != "settling":
        hold_queries(turn)
        unseen_reveal.infer(turn, turn.now_ms)


def _report(turn: Turn, raised: Deviation) -> None:
    what = raised.message.removesuffix(CATALOGUE[raised.code].advice).strip()
    if raised.code == "jam" and turn.state.round:
        turn.spoil(raised.code, what)
    else:
        turn.deviate(raised.code, what, about=raised.about, again=True)


def _inputs(event: Event, state: State) -> Iterator[inputs.Happening]:
    """What the core was given, where this event is the record of it."""
    deal = state.round.deal if state.round else None
    match event:
        case table.Started(boot=boot, version=version, digests=digests, devices=devices):
            yield inputs.Start(boot, version, digests, event.simulated, devices, event.blind_ms)
        case sensing.Sensed():
            yield inputs.Spots(event.changes)
        case sensing.ChipsSensed():
            yield inputs.ChipValue(event.spot, event.cents, event.at_ms)
        case sensing.TagsSensed():
            yield inputs.CardTags(event.spot, event.cards, event.at_ms)
        case sensing.DeviceChanged():
            yield inputs.DeviceHealth(event.name, event.online, event.why, event.identity)
        case bets.Unwatched():
            yield inputs.BlindSpell(event.since_ms, event.at_ms)
        case sensing.ShuffleReady():
            yield inputs.Shuffled(event.shuffle)
        case sensing.PacketTaken() if deal and deal.shuffle:
            yield inputs.PacketOut(deal.shuffle.id, len(deal.packets), event.packet)
        case sensing.StubUnloaded() if deal and deal.shuffle:
            yield inputs.StubOut(deal.shuffle.id, event.cards)
        case sensing.CardDrawn():
            yield inputs.CardOut(event.card, event.at_ms)
        case table.FeltSurveyed() if state.press:
            yield inputs.SurveyDone(state.press.token)
        case table.Pressed(press=press):
            action = do.Lock() if press.key == "lock" else do.Reveal()
            yield inputs.Commanded(action, draw=0 if press.sampled else 99)
        case sensing.StubCounted():
            yield inputs.Commanded(do.CountStub(count=event.count))
        case play.Decided(declared=True, decision="play" | "fold" as decision):
            yield inputs.Commanded(do.Declare(seat=event.seat, decision=decision))
        case play.StakeEntered(bets=(bet, *_)):
            stake = do.EnterStake(seat=event.seat, bet=bet, cents=event.cents)
            yield inputs.Commanded(stake, event.by)
        case play.SixthCardEntered(entry=CardEntry() as entry):
            yield _entered(entry)
        case play.EntryChanged(entry=CardEntry(by=None) as entry) if entry.of in tuple(Place):
            yield _entered(entry)


def _entered(entry: CardEntry) -> inputs.Happening:
    """An entry is recorded as it begins, and again with each card."""
    if not entry.cards:
        return inputs.Commanded(do.ScanHand(place=entry.of))
    if entry.keyed:
        return inputs.Commanded(do.KeyCards(cards=entry.cards[-1:]))
    return inputs.Scan(entry.cards[-1])

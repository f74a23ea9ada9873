"""A journal that has lost history: naming what is missing, and the two people who accept it.

The first of them lifts a hold, and the base game goes on. Progressive bets and prizes wait for the
second. The loss is remembered afterwards, since a prize that it puts in doubt may come later.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from upcard.contract import commands as do
from upcard.contract.base import Person, Refused
from upcard.contract.pool import Award, Heard
from upcard.game.money import format_money
from upcard.round.events.losses import HistoryLost, LossAccepted
from upcard.round.inputs import PoolHeard
from upcard.round.prizes.earlier import as_the_pool_has_it, owed_ruling
from upcard.round.state import State
from upcard.round.turn import Turn
from upcard.round.values import Loss, round_id_of

CODE = "history-lost"
_BY_HAND = "settle it with `upcard meter`"

# Several times what a pool tells of one table. They bound the state.
_NAMED_KEPT, _PRIZES_KEPT, _FINDINGS_KEPT = 200, 50, 30


def found_at_start(turn: Turn, what: str) -> None:
    _record(turn, replace(_raised(turn, what), compared=False), [what])


def pool_heard(turn: Turn, told: PoolHeard) -> None:
    """What a pool first says after a loss is more of that loss, and holds again only for money."""
    loss, lacking = turn.state.loss, told.heard
    awaited = loss is not None and not loss.compared
    if not (awaited or lacking.names):
        return
    found = [*_findings(turn.state, told)] or ["The pool has nothing that the journal lacks."]
    if loss is None or not awaited or (lacking.prizes and not loss.open):
        loss = _raised(turn, _cause(lacking))
    live, anchor = turn.state.round, lacking.anchor
    # A round that was locked since the loss shares only its number with one that the pool heard.
    was_cut = live is not None and live.id == loss.cut and live.id in loss.rounds
    if live and was_cut and anchor and told.of_this_journal and anchor.round >= live.number:
        loss = replace(loss, finished=live.id)
    if lacking.names:
        prizes = (*loss.prizes, *lacking.prizes)[-_PRIZES_KEPT:]
        loss = replace(loss, prizes=prizes, named=(*loss.named, *lacking.names)[-_NAMED_KEPT:])
    _record(turn, replace(loss, compared=True, entry=lacking.entry), found)


def _cause(lacking: Heard) -> str:
    """A journal that is whole also lacks what two people did at the pool."""
    by_hand = all(prize.settled_by_hand for prize in lacking.prizes)
    if by_hand and not (lacking.anchor or lacking.request):
        return "A prize was settled at the pool without this table."
    return "The journal has stepped back: the pool has heard more than it holds."


def _raised(turn: Turn, what: str) -> Loss:
    """Holds the table, unless this is a trial. A first person's word on less is asked for again."""
    state, trial = turn.state, turn.rules.procedure.observe_only
    turn.deviate(CODE, what, again=True, insist=not trial)
    hold = next((hold.id for hold in turn.state.holds if hold.code == CODE), None)
    open_rounds = [prize.round_id for prize in state.prizes] + [state.round and state.round.id]
    open_rounds += (round_id_of(request.id) for request in state.requests if request.may_win)
    # One that was locked since this start cannot have been played before.
    older = (each for each in open_rounds if each and not each.startswith(f"{state.boot}-"))
    earlier, in_play = state.loss or Loss(compared=True), state.round.id if state.round else ""
    return replace(
        earlier,
        hold=hold,
        at_ms=turn.now_ms,
        accepted_by=(),
        found=earlier.found if earlier.open else (),
        rounds=tuple(dict.fromkeys(older)),
        cut=in_play if earlier.compared else earlier.cut,
    )


def _record(turn: Turn, loss: Loss, found: Sequence[str]) -> None:
    every = tuple(dict.fromkeys((*loss.found, *found)))[-_FINDINGS_KEPT:]
    turn.record(HistoryLost(loss=replace(loss, found=every), found=tuple(found)))


def _findings(state: State, told: PoolHeard) -> Iterator[str]:
    lacking = told.heard
    if lacking.anchor:
        where = "which is missing here" if told.of_this_journal else "in another journal"
        yield f"The pool heard this table close round {lacking.anchor.round}, {where}."
    if lacking.request and not (lacking.anchor and lacking.anchor.round >= lacking.round):
        yield f"The pool moved money for round {lacking.round} that is not on record here."
    for prize in lacking.prizes:
        if prize.outcome != "set-aside":
            owed = owed_ruling(state, prize)
            here = f" This table paid it on slip “{owed.slip}”." if isinstance(owed, Award) else ""
            yield as_the_pool_has_it(prize) + here
            continue
        aside = f"{format_money(prize.cents)} is set aside for seat {prize.seat}"
        if state.round and prize.is_of(state.round.id):
            yield f"{aside} in this round. Unless it is claimed again, {_BY_HAND}."
        else:
            yield f"{aside} in the lost round {prize.round}. {_BY_HAND.capitalize()}."


def awaits_second(state: State) -> Loss | None:
    loss = state.loss
    return loss if loss and loss.open and loss.accepted_by else None


def second_person(loss: Loss) -> str:
    """Who it must be: as with a change to a meter, one of the two is a manager."""
    return "a second supervisor" if loss.accepted_by[0].role == "manager" else "a manager"


def accept(turn: Turn, action: do.Rule, by: Person) -> None:
    if loss := awaits_second(turn.state):
        first = loss.accepted_by[0]
        if action.ruling != "resume":
            raise Refused("not-offered", "The rulings for this hold are: resume.")
        if by.id == first.id or "manager" not in (first.role, by.role):
            raise Refused("second-person", f"After {first.name}, it needs {second_person(loss)}.")
    if turn.state.loss and turn.state.loss.open:
        turn.record(LossAccepted(by=by, reason=action.reason))

"""What a table published, replied, asked or ordered must follow from its journal."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterator

from upcard.contract import commands as do
from upcard.contract import topics
from upcard.contract.pool import Anchor, Join, Request
from upcard.contract.views import DealerState
from upcard.round.events.play import StakeEntered
from upcard.round.events.progressive import PrizePaid, PrizeVerified, Requested
from upcard.round.events.table import Deviated, Ruled, Started
from upcard.round.state import State
from upcard.table.views.account import Accounts
from upcard.table.views.moves import moves_now
from upcard.table.views.rounds import current_round
from upcard.table.views.steps import next_step
from upcard_sim.campaigns.crash.history import TableHistory
from upcard_sim.campaigns.crash.witness import Witness
from upcard_sim.floor import POOL_ID

# A record's time and the witness's are each rounded to the millisecond.
_ROUNDING_MS = 3


def lost_states(history: TableHistory, witness: Witness) -> Iterator[str]:
    """Each boot's states must be ones that its records lead to, and in that order."""
    reached: defaultdict[str, list[object]] = defaultdict(list)
    accounts = Accounts()
    for at_ms, event, state in history.steps:
        accounts.note(event, state, at_ms)
        reached[state.boot].append(_as_shown(state, accounts))
    places: defaultdict[str, int] = defaultdict(int)
    for shown in witness.heard(topics.dealer_state(history.table), DealerState):
        holds = [hold.id for hold in shown.holds]
        try:
            places[shown.boot] = reached[shown.boot].index(
                (shown.phase, shown.step, holds, shown.round, shown.moves), places[shown.boot]
            )
        except ValueError:
            # While a commit fails, the state is the last that was committed, by whichever boot.
            if not shown.fault:
                yield f"state {shown.seq} of boot {shown.boot} was published, and is not on record."


def _as_shown(state: State, accounts: Accounts) -> object:
    if state.rules is None:
        return None
    holds, moves = [hold.id for hold in state.holds], moves_now(accounts, state)
    return (
        state.phase,
        next_step(state.rules, state, None, moves),
        holds,
        current_round(state.rules, state, accounts.of(state.number)),
        moves,
    )


def lost_replies(history: TableHistory, witness: Witness) -> Iterator[str]:
    """Of four commands only: a ruling, a stake, and a prize's verification and approval."""
    recorded = {
        *(("rule", each.hold, each.ruling) for each in history.events(Ruled)),
        *(("enter_stake", each.seat, each.cents) for each in history.events(StakeEntered)),
        *(("verify_prize", each.prize) for each in history.events(PrizeVerified)),
        *(("approve_prize", each.prize) for each in history.events(PrizePaid)),
    }
    done = {reply.id for reply in witness.heard(topics.reply(history.table), do.Reply) if reply.ok}
    for command in witness.heard(topics.command(history.table), do.Command):
        if command.id in done and (trace := _trace(command.action)) and trace not in recorded:
            yield f"{command.action.do} in round {command.round} was accepted, but not recorded."


def _trace(action: do.Action) -> tuple[object, ...]:
    match action:
        case do.Rule():
            return action.do, action.hold, action.ruling
        case do.EnterStake():
            return action.do, action.seat, action.cents
        case do.VerifyPrize() | do.ApprovePrize():
            return action.do, action.prize
    return ()


def lost_requests(history: TableHistory, witness: Witness) -> Iterator[str]:
    recorded = {each.request.id: each.request for each in history.events(Requested)}
    for request in witness.heard(topics.pool_request(POOL_ID, history.table), Request):
        if isinstance(anchor := request.body, Anchor):
            if history.anchors.get(anchor.seq) != anchor.head:
                yield f"record {anchor.seq} was anchored with the pool, and is not in the chain."
        elif not isinstance(request.body, Join) and recorded.get(request.id) != request:
            yield f"request {request.id} was sent to the pool, and is not on record."


def unheld_restarts(history: TableHistory, _: Witness) -> Iterator[str]:
    held = {each.deviation.about for each in history.events(Deviated)}
    for _at_ms, event, state in history.steps:
        if isinstance(event, Started) and state.round and event.boot not in held:
            yield f"round {state.number} went on after a restart with no hold."


def cards_without_a_resume(history: TableHistory, witness: Witness) -> Iterator[str]:
    """A shuffler may be asked for cards only after a lock, and never during a restart's hold."""
    times_ms = list(itertools.accumulate((step.at_ms for step in history.steps), max))
    for at_ms in witness.releases_ms[history.table]:
        last = bisect.bisect_right(times_ms, at_ms + _ROUNDING_MS) - 1
        state = history.steps[last].state
        if state.round is None or any(hold.code == "restart" for hold in state.holds):
            yield f"cards were released in round {state.number} with no lock or no resume."


TABLE_CHECKS = (lost_states, lost_replies, lost_requests, unheld_restarts, cards_without_a_resume)

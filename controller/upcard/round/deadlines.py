"""When the table stops waiting. Each follows from the state, so a restart recreates it."""

from upcard.round.rules import Timing
from upcard.round.state import Round
from upcard.round.turn import Turn
from upcard.round.values import Device, Press

_SHIPPED = Timing()


def last_step_ms(live: Round) -> int:
    """A round's waits run from here, so that none counts the time spent in a hold."""
    dealt = live.locked_ms, live.deal.taken_ms, live.deal.counted_ms
    return max(*dealt, live.showdown.revealed_ms or 0, live.showdown.settled_ms, live.ruled_ms)


def carry(turn: Turn) -> int:
    """The last packet has left the hand. Sooner, a sleeve may pass for its landing."""
    return turn.deal.taken_ms + turn.rules.timing.carry_ms if turn.deal.stub is None else 0


def landing(turn: Turn) -> int:
    """The packet in hand should be on the felt."""
    return last_step_ms(turn.round) + turn.rules.timing.landing_ms


def another_look(turn: Turn) -> int:
    """A deal that has paused is weighed again, each time that a packet could have landed."""
    paused_ms, landing_ms = turn.now_ms - last_step_ms(turn.round), turn.rules.timing.landing_ms
    return turn.now_ms + landing_ms - paused_ms % landing_ms


def stall(turn: Turn) -> int:
    """A deal that has not gone on has stalled."""
    return last_step_ms(turn.round) + turn.rules.timing.stall_ms


def next_packet(turn: Turn) -> int:
    """The rest of a stalled deal is given up."""
    return _given_up(turn, stall(turn), _SHIPPED.stall_ms)


def sixth_card(turn: Turn) -> int:
    """The dealer should have formed the hand, and entered its last card."""
    return last_step_ms(turn.round) + turn.rules.timing.up_card_ms


def late_sixth_card(turn: Turn) -> int:
    """One that has not come is given up."""
    return _given_up(turn, sixth_card(turn), _SHIPPED.up_card_ms)


def _given_up(turn: Turn, due_ms: int, shipped_ms: int) -> int:
    """A trial waits on, or a time that is too short would lose what a longer one is judged by."""
    trial = turn.rules.procedure.observe_only
    return max(due_ms, last_step_ms(turn.round) + shipped_ms) if trial else due_ms


def results_read(turn: Turn) -> int:
    """A bare felt now ends the round. Sooner, every hand may only have been lifted."""
    return last_step_ms(turn.round) + turn.rules.timing.restack_ms


def shuffler_back(turn: Turn, shuffler: Device) -> int:
    """A short outage costs nothing, because the shuffler repeats what went unheard."""
    return max(shuffler.since_ms, last_step_ms(turn.round)) + turn.rules.timing.landing_ms


def shuffler_caught_up(turn: Turn, shuffler: Device) -> int:
    """Having come back, it has repeated what went unheard."""
    return shuffler.since_ms + turn.rules.timing.restack_ms


def still_felt(turn: Turn, pressed: Press, needs_ms: int = 0) -> int:
    """A press lapses. It waits on to `needs_ms` for what came late, but never for ever."""
    timing = turn.rules.timing
    lapses_ms = pressed.at_ms + timing.press_ms
    return min(max(lapses_ms, needs_ms), lapses_ms + timing.linger_ms)


def last_moves(turn: Turn, pressed: Press) -> int:
    """What was on its way as REVEAL was pressed has come down. Anything later is a new decision."""
    return pressed.at_ms + turn.rules.timing.brush_ms


def last_readings(turn: Turn, pressed: Press) -> int:
    """A stack that was in hand as REVEAL was pressed is down, and a slow antenna has read it."""
    return pressed.at_ms + 2 * turn.rules.timing.restack_ms


def deal_checked(turn: Turn, pressed: Press) -> int:
    """A quick table can press REVEAL before the last packet has been seen to settle."""
    return max(pressed.at_ms + turn.rules.timing.restack_ms, carry(turn))

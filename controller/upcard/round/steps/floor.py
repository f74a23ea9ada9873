"""The running of the table between and around rounds: starts, staff, spots and decks."""

from upcard.contract import commands as do
from upcard.contract.base import Person, Refused
from upcard.round.events import table
from upcard.round.events.sensing import DecksChanged, ShuffleDiscarded
from upcard.round.inputs import Refusal, Start
from upcard.round.places import Spot, place_of
from upcard.round.steps import changes, losses
from upcard.round.turn import Turn


def start(turn: Turn, started: Start) -> None:
    turn.record(
        table.Started(
            boot=started.boot,
            version=started.version,
            digests=started.digests,
            simulated=started.simulated,
            devices=started.devices,
            blind_ms=started.blind_ms,
            at_ms=turn.now_ms,
            witnessed=True,
            keeps_sessions=True,
            own=started.own,
        )
    )
    if started.configured:
        changes.configure(turn, started.configured)
    if turn.state.round is None:
        changes.adopt(turn, quietly=True)
    if started.lost:
        losses.found_at_start(turn, started.lost)
    if turn.state.round is None:
        return
    seconds = -(-started.blind_ms // 1000)
    what = f"The controller restarted during this round, and was blind for up to {seconds} s."
    if any(earlier.code == "restart" for earlier in turn.state.deviations):
        what += " It had restarted before in this round."
    if turn.state.phase == "dealing" and shoe_is_live(turn):
        turn.spoil("restart", f"{what} Cards drawn meanwhile were not read.", about=started.boot)
    else:
        turn.deviate("restart", what, about=started.boot)


def shoe_is_live(turn: Turn) -> bool:
    """A shoe says each card once, so whatever is drawn while it is unheard is lost."""
    deal = turn.deal
    return deal.shuffle is None and not deal.by_hand and not deal.all_taken


def record_refusal(turn: Turn, refusal: Refusal) -> None:
    turn.record(
        table.CommandRefused(
            code=refusal.code,
            message=refusal.message,
            source=refusal.source,
            unrecorded=refusal.unrecorded,
            command=refusal.command,
            by=refusal.by,
        )
    )


def open_table(turn: Turn, _: do.OpenTable, by: Person) -> None:
    turn.record(table.TableOpened(by=by))


def close_table(turn: Turn, _: do.CloseTable, by: Person) -> None:
    turn.record(table.TableClosed(by=by))


def sign_in(turn: Turn, _: do.SignIn, by: Person) -> None:
    if turn.state.dealer != by:
        turn.record(table.DealerChanged(dealer=by))


def sign_out(turn: Turn, _: do.SignOut, by: Person) -> None:
    turn.record(table.DealerChanged(dealer=None))


def change_decks(turn: Turn, _: do.ChangeDecks, by: Person) -> None:
    state = turn.state
    if turn.rules.rig.deals == "packets" and not state.hears("deals") and not state.by_hand:
        # Its old decks would stay in play, with their last orders and retirements forgotten.
        raise Refused("no-shuffler", "The shuffler is not answering, so it cannot be emptied.")
    turn.record(DecksChanged(by=by))
    for shuffle in turn.state.ready:
        turn.record(ShuffleDiscarded(shuffle=shuffle.id))


def deal_by_hand(turn: Turn, action: do.DealByHand, by: Person) -> None:
    if action.on != turn.state.by_hand:
        turn.record(table.ByHandSet(on=action.on, by=by))


def set_spot(turn: Turn, action: do.SetSpot, by: Person) -> None:
    seat = next((seat for seat in turn.rules.bet_spots if place_of(seat) == action.spot), None)
    if action.closed == (action.spot in turn.state.closed_spots):
        return
    if action.closed and not seat and action.spot not in turn.rules.rig.sensed:
        raise Refused("unknown-spot", 'There is no such spot. Name one like "seat3.ante".')
    if turn.state.round and seat in turn.round.seats:
        raise Refused("seat-in-play", "That seat is in this round. Close only its faulty spot.")
    spot = place_of(seat) if seat else Spot.named(action.spot)
    turn.record(table.SpotSet(spot=spot, closed=action.closed, by=by))

"""What an audit compares: cards, bets, decisions, rulings and money, each by name.

Whatever is not named here is no evidence, so it can be reworded, added or reshaped without
upsetting an old record. Name a field only if every release's records give it.
"""

from upcard.round.state import ClosedRound, GivenRuling, Round, Seat, State
from upcard.round.values import Device, Prize
from upcard.table.retelling import Facts, of_settlement


def of_table(state: State) -> Facts:
    """Between rounds."""
    felt = {spot: (each.covered, each.since_ms, each.at_ms) for spot, each in state.felt.items()}
    chips = {spot: (each.cents, each.at_ms) for spot, each in state.chips.items()}
    tags = {spot: (each.cards, each.at_ms) for spot, each in state.tags.items()}
    return (
        (state.rules, state.boot, state.phase, state.number, state.dealer, state.clock_ms),
        (state.round, state.previous and _of_closed(state.previous), state.entry, state.press),
        (felt, chips, tags, state.faulty, state.closed_spots, state.by_hand),
        {name: _of_device(device) for name, device in state.devices.items()},
        (state.ready, state.used, state.discards, state.last_orders, state.retired),
        (state.next_id, state.deviations, state.holds, [*map(_of_ruling, state.rulings)]),
        (state.pool_trouble is None, state.requests, [*map(_of_prize, state.prizes)]),
        (state.witnessed, state.loss, state.told, state.sealed_wins),
        state.seating.kept and state.seating,
        (state.setup, state.setup_due, state.declined, state.staff, state.dismissed),
        (state.overrides, state.limits_due),
    )


def _of_closed(closed: ClosedRound) -> Facts:
    return _of_round(closed.round), closed.deviations, [*map(_of_ruling, closed.rulings)]


def _of_round(live: Round) -> Facts:
    deal, showdown = live.deal, live.showdown
    read = {packet: (card.place, card.keyed, card.entered) for packet, card in deal.read.items()}
    return (
        (live.number, live.id, live.locked_ms, live.dealer, live.grades, live.inferred),
        (deal.unrecorded, showdown.shown, showdown.deck_count, live.levels),
        ({number: _of_seat(seat) for number, seat in live.seats.items()}, live.no_bets),
        (deal.plan, deal.shuffle, deal.by_hand, deal.sampled, deal.stub_count),
        (read, deal.doubted, deal.asked, live.queries),
        (deal.hands, deal.in_doubt, deal.sixth, deal.up_card, showdown.proved),
        (showdown.revealed_ms, of_settlement(showdown.settlement), live.refunds),
        (showdown.to_settle, showdown.reportable, showdown.meter_prizes),
    )


def _of_seat(seat: Seat) -> Facts:
    played = seat.bets, seat.decision, seat.play, seat.declared, seat.play_left
    ruled = seat.dead, seat.killed_ms, seat.reinstated_ms
    return *played, *ruled, seat.barred, seat.prize, seat.paid


def _of_prize(prize: Prize) -> Facts:
    what = prize.id, prize.round, prize.seat, prize.title, prize.bets, prize.cards
    money = prize.fixed_cents, prize.wagered, prize.stake_wanted, prize.claim, prize.meter_cents
    steps = (
        prize.stakes,
        prize.awaits_cap,
        prize.on_dealers_hand,
        prize.seat_matched,
        prize.unclaimed,
    )
    return *what, *money, *steps, prize.verified_by, prize.level, prize.by_chip


def _of_ruling(given: GivenRuling) -> Facts:
    return given.code, given.ruling, given.by, given.reason


def _of_device(device: Device) -> Facts:
    return device.role, device.online, device.why, device.identity, device.since_ms

"""Whether a scenario can be played at all on its table, before any round is dealt."""

import random
from collections.abc import Iterator

from upcard.game.money import format_money
from upcard.game.wording import bet_title
from upcard.table.settings.file import TableSettings
from upcard_config.problems import Key, suggest
from upcard_sim.campaigns.scenario.file import Scenario, ScriptedRound, Seat
from upcard_sim.people import stacking
from upcard_sim.world.felt import DEALER, seat_place
from upcard_sim.world.mistakes import AT_AN_EMPTY_SEAT, MISTAKES
from upcard_sim.world.procedure import HAND, positions, route

Objections = Iterator[tuple[Key, str]]


def objections(scenario: Scenario, table: TableSettings) -> Objections:
    for index, round_ in enumerate(scenario.round):
        found = [*_to_seats(round_, table), *_to_faults(round_, table)]
        found = found or [*_to_cards(round_, table), *_to_mistake(round_, index, table)]
        for key, message in found:
            yield ("round", index, *key), message


def _to_seats(round_: ScriptedRound, table: TableSettings) -> Objections:
    if not any(round_.seats()):
        yield (), "nobody bets in this round. Add a seat, as in seat1 = { ante = 10 }."
    for number, seat in round_.seats():
        if number > table.rules.rig.seats:
            yield (seat_place(number),), "this table has no such seat. Use a lower one."
        else:
            for key, message in _to_bets(seat, table):
                yield (seat_place(number), *key), message


def _to_bets(seat: Seat, table: TableSettings) -> Objections:
    game, bets = table.rules.game, seat.bets
    if not bets:
        yield (), "this seat has no bet. Add one, or remove the seat."
    for name, cents in bets.items():
        bet = game.bet_named(name)
        if bet is None:
            yield (name,), f"{game.title} has no such bet. Remove it."
        elif "ante" not in bets and (game.needs_ante(bet) or bet in game.equal_to_ante):
            yield (bet,), "this bet needs an Ante. Add one."
        elif (fixed := game.fixed_stake(bet)) and cents != fixed:
            yield (bet,), f"its stake is fixed. Write {format_money(fixed)}."
        elif (limit := table.rules.limits.get(bet)) and not limit.minimum <= cents <= limit.maximum:
            limits = f"{format_money(limit.minimum)} to {format_money(limit.maximum)}"
            yield (bet,), f"it is outside the table's limits. Bet {limits}."
    for bet in game.equal_to_ante if "ante" in bets else ():
        if bets.get(bet) != bets["ante"]:
            ante = format_money(bets["ante"])
            yield (), f"the {bet_title(bet)} must equal the Ante. Set {bet} = {ante}."
    if seat.play is not None and "ante" not in bets:
        yield ("play",), "a seat with no Ante makes no decision. Remove it."


def _to_faults(round_: ScriptedRound, table: TableSettings) -> Objections:
    for index, fault in enumerate(round_.faults):
        key = ("faults", index)
        if fault.what == "unplug" and fault.device not in table.devices:
            remedy = suggest(fault.device, table.devices)
            yield (*key, "device"), f"name a device of this rig. {remedy}"
        elif fault.what != "unplug" and fault.device:
            yield (*key, "device"), 'only "unplug" takes a device. Remove it.'
        elif fault.what in ("jam", "open-lid") and table.rules.rig.deals != "packets":
            yield (*key, "what"), "this rig has no shuffler. Use another rig or another fault."
        elif fault.what == "kill-pool" and table.rules.pool is None:
            yield (*key, "what"), "this table has no pool. Use another fault."


def _to_cards(round_: ScriptedRound, table: TableSettings) -> Objections:
    game = table.rules.game
    hands = {seat_place(number): seat.hand for number, seat in round_.seats() if seat.hand}
    hands |= {DEALER: round_.dealer} if round_.dealer else {}
    if hands and round_.deck:
        yield ("deck",), "a stacked deck already decides every hand. Remove it, or the hands."
        return
    for place, hand in hands.items():
        most = game.dealer_cards if place == DEALER else HAND
        if len(hand.split()) > most:
            yield (place,), f"this hand has more than {most} cards. Remove some."
            return
    places = positions(route(game, [number for number, _ in round_.seats()]))
    try:
        stacking.stack(hands, places, random.Random(0))
    except stacking.CannotStack:
        yield (), "one deck cannot deal these hands together. Look for a card that is used twice."


def _to_mistake(round_: ScriptedRound, index: int, table: TableSettings) -> Objections:
    if round_.mistake is None:
        if round_.mistake_seat:
            yield ("mistake_seat",), "this round has no mistake. Add one, or remove the seat."
        return
    mistake, plan = MISTAKES[round_.mistake], round_.plan()
    able = plan.ante_seats()
    if mistake.name in AT_AN_EMPTY_SEAT:
        able = [n for n in range(1, table.rules.rig.seats + 1) if n not in plan.seats]
    if not mistake.possible_in(table.rules.game):
        yield ("mistake",), f"it cannot be made in {table.rules.game.title}. Use another game."
    elif len(plan.ante_seats()) < mistake.seats:
        yield ("mistake",), f"it takes {mistake.seats} or more seats with an Ante. Add some."
    elif not able:
        yield ("mistake",), "it takes an empty seat. Remove one."
    elif round_.mistake_seat not in (None, *able):
        seats = ", ".join(map(str, able))
        yield ("mistake_seat",), f"it cannot be made at that seat. Use one of: {seats}."
    elif mistake.name == "repeated-run" and index < 2:
        yield ("mistake",), "each of the two decks must be dealt first. Put two rounds before it."

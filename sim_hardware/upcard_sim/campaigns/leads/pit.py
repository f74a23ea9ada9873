"""Rounds that go straight to the search for leads, with no devices, controller or journal."""

import itertools
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from upcard.audit.leads.dealt import Call, Dealt, Decision, Sitter
from upcard.contract.base import Person, Ruling
from upcard.game.rules import Game
from upcard_sim.floor import EPOCH_MS
from upcard_sim.people.strategies import HONEST, Deal, Strategy

SEATS = range(1, 8)
ROUND_MS = 120_000
ROUNDS_A_DAY = 720

# Assumed: a dealer moves on after 40 minutes, and a supervisor has five tables.
_STINT, _TABLES_EACH = 20, 5
_VOIDS, _RULINGS = 0.01, 0.01
_CARD_HOLDERS, _CARDED = 300, 1 / 3


@dataclass(frozen=True)
class Guest:
    """`session` names this stay, and `card` is the player's, if a supervisor attached it."""

    strategy: Strategy
    session: str
    card: str | None = None


def dealer(number: int) -> Person:
    return Person(id=str(100 + number), name=f"Dealer {number}", role="dealer")


def supervisor(number: int) -> Person:
    return Person(id=str(900 + number), name=f"Supervisor {number}", role="supervisor")


def played(
    deal: Deal,
    guests: Mapping[int, Guest],
    number: int,
    rng: random.Random,
    *,
    table: str = "table-1",
    chips_read: bool = False,
) -> Dealt:
    """As a table's journal would tell it."""
    plays = deal.plays({seat: guest.strategy for seat, guest in guests.items()}, rng)

    def decision(play: int) -> Decision:
        if not (play and chips_read):
            return "play" if play else "fold"
        return "raise" if play > 1 else "least"

    sitters = tuple(
        Sitter(seat, guests[seat].session, hand, decision(plays[seat]), guests[seat].card)
        for seat, hand in deal.hands.items()
    )
    return Dealt(
        table=table,
        number=number,
        locked_ms=EPOCH_MS + number * ROUND_MS,
        game=deal.game,
        dealer=dealer(1),
        sitters=sitters,
        dealer_cards=deal.dealer,
        deck=(f"deck-{1 + number % 2}", 0),
        order=deal.deck,
        as_drawn=deal.dealer,
    )


def honest_day(game: Game, tables: int, rounds: int, rng: random.Random) -> Iterator[Dealt]:
    """People come and go, dealers move round, and every other table reads its chips.

    A session's name begins with its player's sort.
    """
    seats = [{seat: _visitors(f"{at}.{seat}", rng) for seat in SEATS} for at in range(tables)]
    for number, at in itertools.product(range(1, rounds + 1), range(tables)):
        guests = {seat: guest for seat in SEATS if (guest := next(seats[at][seat]))}
        if not guests:
            continue
        deal = Deal.shuffled(game, [*guests], rng)
        dealt = played(deal, guests, number, rng, table=f"table-{at + 1}", chips_read=bool(at % 2))
        by, luck = supervisor(1 + at // _TABLES_EACH), rng.random()
        calls = [Call("void", by)] * (luck < _VOIDS)
        if luck > 1 - _RULINGS:
            # Some supervisors kill far more hands than others.
            kills = rng.random() < 1 / (2 + at // _TABLES_EACH)
            ruling: Ruling = "kill-hand" if kills else "bets-stand"
            calls.append(Call(ruling, by, rng.choice([*guests]), "late-bet"))
        relief = dealer(1 + (at + number // _STINT) % (tables + tables // 4))
        yield replace(dealt, dealer=relief, calls=tuple(calls))


def _visitors(seat: str, rng: random.Random) -> Iterator[Guest | None]:
    """Who is there in each round. Half stay under an hour, and a few stay all day."""
    for visit in itertools.count():
        sort = rng.choice([*HONEST])
        card = str(rng.randrange(_CARD_HOLDERS)) if rng.random() < _CARDED else None
        guest = Guest(HONEST[sort], f"{sort} {seat}.{visit}", card)
        yield from itertools.repeat(guest, 1 + int(rng.lognormvariate(3.3, 1.1)))
        yield from itertools.repeat(None, int(rng.expovariate(1 / 12)))

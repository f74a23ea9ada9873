"""What really happened in a round, and how the controller's account of it differs."""

import re
from collections import Counter, deque
from collections.abc import Container
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import ceil

from upcard.contract.base import Grade
from upcard.contract.views import DeviationView, PaymentView, RoundView, SeatView
from upcard.game.library import load_game
from upcard.game.rules import Game
from upcard_sim.plans import RoundPlan
from upcard_sim.truth import oracle
from upcard_sim.world.felt import DEALER, seat_place
from upcard_sim.world.habits import Cast
from upcard_sim.world.procedure import HAND, DealMove, positions, route

POOLED = ("progressive", "envy")
_ODDS = re.compile(r"([\d,]+) (to|for) ([\d,]+)")


@dataclass(frozen=True)
class Landing:
    """One packet's way from an untidy dealer's hand, by the event loop's clock."""

    place: str
    taken_s: float
    landed_s: float
    beside_sensor: bool
    slid_over: str | None


@dataclass
class Round:
    """The simulator's record of one round. The controller never sees it.

    `stakes` are the bets that stand, without any that were added or removed unlawfully.
    """

    plan: RoundPlan = field(default_factory=RoundPlan)
    number: int | None = None
    locked: bool = False
    stakes: dict[int, dict[str, int]] = field(default_factory=dict)
    order: tuple[str, ...] = field(default=(), repr=False)
    hands: dict[str, list[str]] = field(default_factory=dict, repr=False)
    sixth: str | None = field(default=None, repr=False)
    decided: set[int] = field(default_factory=set)
    dead: set[int] = field(default_factory=set)
    barred: dict[int, frozenset[str]] = field(default_factory=dict)
    presses: int = 0
    mistake_made: bool = False
    cast: Cast | None = field(default=None, repr=False)
    landings: list[Landing] = field(default_factory=list, repr=False)
    # The place of each card that was entered at the reveal, beyond what the procedure calls for.
    cards_asked: list[str] = field(default_factory=list)
    reveal_pressed: bool = False
    # The sensors could not show the mistake: a bet looked right as its cards came or after that
    # press, or a hand that was paid out of turn lay beside its sensor.
    masked: bool = False
    miskeyed: bool = False
    floor_called: bool = False
    supervisor_came: bool = False

    moves_left: deque[DealMove] | None = field(default=None, repr=False)
    refused_chips: set[int] = field(default_factory=set)
    # Bets that players took back after the lock and still hold, by spot.
    pulled: dict[str, int] = field(default_factory=dict)
    # By how much each seat's chips grew, from the end of the last round to the end of this one.
    gained: dict[int, int] = field(default_factory=dict)
    # Tidy players keep still from a key press until the terminal has acted on it.
    hands_off: bool = False

    # The controller's account: the round as it closed, and its results as they first showed.
    shown: RoundView | None = None
    results: RoundView | None = field(default=None, repr=False)
    # Each hold's code, and the phase that it came in.
    holds: list[tuple[str, str]] = field(default_factory=list)
    checks: dict[str, Grade] = field(default_factory=dict)
    once_verified: set[str] = field(default_factory=set)
    deviations: list[DeviationView] = field(default_factory=list)
    held_before_reveal: bool = False
    refusals: list[str] = field(default_factory=list)
    rulings: list[str] = field(default_factory=list)

    @property
    def void(self) -> bool:
        return self.shown is not None and self.shown.void

    @property
    def codes(self) -> list[str]:
        return [deviation.code for deviation in self.deviations]

    @property
    def alarms(self) -> list[str]:
        """All that was said against the round: deviations of any level, and refused presses."""
        return [*(deviation.message for deviation in self.deviations), *self.refusals]

    @property
    def strayed(self) -> bool:
        """Whether an untidy dealer has put a packet anywhere but where it was due."""
        due = [*map(seat_place, sorted(self.stakes)), DEALER]
        served = list(dict.fromkeys(landing.place for landing in self.landings))
        return served != due[: len(served)]

    @property
    def hands_are_whole(self) -> bool:
        """One that has a card twice is no poker hand, and nothing is due on it."""
        return all(len(hand) == len(set(hand)) == HAND for hand in map(self.hand, self.stakes))

    def errs(self, mistake: str) -> bool:
        """True once, if this is the round's mistake: the caller then makes it."""
        if self.plan.mistake != mistake or self.mistake_made:
            return False
        self.mistake_made = True
        return True

    def hand(self, seat: int) -> list[str]:
        return self.hands.get(seat_place(seat), [])

    def folded(self, seat: int) -> bool:
        return seat in self.decided and "play" not in self.stakes[seat]

    def owed(
        self, game: str, house: oracle.House = oracle.AS_SHIPPED, *, but: Container[int | None] = ()
    ) -> dict[int, oracle.Owed]:
        """A seat in `but` is in or out as it was shown, since the others' envy turns on that."""
        seats = {
            seat: oracle.Seat(
                self.hand(seat), stakes, seat in self.dead, self.barred.get(seat, frozenset())
            )
            for seat, stakes in self.stakes.items()
        }
        for view in self.shown.seats if self.shown else ():
            if view.seat in but and (true := seats.get(view.seat)):
                stakes = {bet: cents for bet, cents in true.stakes.items() if bet != "play"}
                if view.decision == "play":
                    stakes["play"] = true.stakes.get("play", stakes.get("ante", 0))
                seats[view.seat] = replace(true, stakes=stakes, dead=view.killed)
        return oracle.settle(game, self.hands[DEALER], seats, house)


def known_to_the_oracle(game: Game) -> tuple[str | None, oracle.House]:
    """The shipped game that this is, if it differs only by house rules, and those rules."""
    play = game.play.model_copy(update={"any_amount": False})
    plain = game.model_copy(update={"payout_cap": None, "player_payout_cap": None, "play": play})
    shipped = game.name in oracle.GAMES and load_game(game.name).digest() == plain.digest()
    house = oracle.House(game.play.any_amount, game.payout_cap, game.player_payout_cap)
    return game.name if shipped else None, house


def amount(payment: PaymentView, stakes: dict[str, int]) -> int | None:
    """What a dealer makes of a result: its figure, or else its odds on the chips that are there."""
    if payment.net is not None:
        return payment.net
    stake = stakes.get("ante" if payment.bet == "ante_bonus" else payment.bet, 0)
    if payment.result != "win":
        return -stake if payment.result == "lose" else 0
    return at_odds(payment.pays, stake)


def at_odds(pays: str, stake: int) -> int | None:
    """What odds in words, such as "3 to 2", win on a stake."""
    if not (odds := _ODDS.fullmatch(pays)):
        return None
    won, per = (int(odds[group].replace(",", "")) for group in (1, 3))
    return ceil(stake * Fraction(won, per)) - (stake if odds[2] == "for" else 0)


def differences(
    round_: Round,
    game: str | None,
    house: oracle.House,
    *,
    but: Container[int | None],
    only_progressive: bool,
) -> list[str]:
    """Where the closed round, as shown, is not what the felt says, at every seat `but` those.

    `game` is the shipped game being played. With None, cards and bets are compared, but not money.
    A table that senses `only_progressive` spots need not know who else is playing.
    """
    shown = round_.shown
    if shown is None:
        return ["the controller never showed the round as closed"]
    if shown.void:
        return []
    seats = [seat for seat in shown.seats if seat.seat not in but]
    known = [seat.seat for seat in seats]
    due = [number for number in sorted(round_.stakes, reverse=True) if number not in but]
    if only_progressive:
        due = [n for n in due if n in known or "progressive" in round_.stakes[n]]
    found = _unequal("seats in pay order", known, due)
    if shown.unverified and shown.dealer is None:
        if not (found or only_progressive):
            found = _folds_that_differ(round_, seats)
        return found or _progressive_differences(round_, seats, game, but)
    if not round_.hands_are_whole or not shown.dealer:
        return ["the round was settled although the hands on the felt were not whole"]
    if shown.dealer.cards or not all(round_.folded(n) or n in round_.dead for n in due):
        dealers = sorted(round_.hands[DEALER])
        found += _unequal("the dealer's hand", sorted(shown.dealer.cards), dealers)
    if shown.up_card:
        found += _unequal("the up card", shown.up_card, round_.sixth)
    if found:
        return found
    owed = round_.owed(game, house, but=but) if game else {}
    for seat in seats:
        found += _seat_differences(round_, seat)
        if seat.seat in owed:
            found += _money_differences(seat, round_.stakes[seat.seat], owed[seat.seat])
    return found


def _folds_that_differ(round_: Round, seats: list[SeatView]) -> list[str]:
    live = [seat for seat in seats if seat.seat not in round_.dead]
    shown = [seat.seat for seat in live if seat.decision == "fold"]
    return _unequal("folded seats", shown, [seat.seat for seat in live if round_.folded(seat.seat)])


def _progressive_differences(
    round_: Round, seats: list[SeatView], game: str | None, but: Container[int | None]
) -> list[str]:
    """Of a round in which the dealer read the hands, and entered only the progressive's winners."""
    if game is None or not round_.hands_are_whole:
        return []
    found, owed = [], round_.owed(game, but=but)
    for seat in seats:
        stakes, due = round_.stakes[seat.seat], owed[seat.seat]
        pooled = replace(due, net={bet: due.net[bet] for bet in POOLED if bet in due.net})
        if seat.hand and seat.hand.cards:
            true = sorted(round_.hand(seat.seat))
            found += _unequal(f"seat {seat.seat}'s hand", sorted(seat.hand.cards), true)
        # With no win entered, the racked chip is simply gone.
        racked = [each for each in seat.bets if each.bet == "progressive"]
        lost = tuple(PaymentView(bet=each.bet, result="lose") for each in racked)
        told = seat.model_copy(update={"outcome": due.outcome, "payments": seat.payments or lost})
        found += _money_differences(told, stakes, pooled)
    return found


def lies_as_planned(round_: Round, game: Game) -> bool:
    """Every hand that was due is in its place, whatever then became of the stub."""
    plan = positions(route(game, sorted(round_.stakes)))
    return bool(round_.order) and all(
        sorted(round_.hands.get(place, ())) == sorted(round_.order[at] for at in due)
        for place, due in plan.items()
    )


def paid_on_wrong_cards(round_: Round, game: Game) -> list[str]:
    """Each hand that could change a payment, and whose result was not of the cards that lay there.

    Results that a void took back count too. A hand whose cards do not show is taken to have been
    judged on the planned deal, unless a supervisor ruled that the cards play where they lie.
    """
    views = [view for view in (round_.results, round_.shown) if view and view.dealer]
    if not views or not round_.order:
        return []
    plan = positions(route(game, sorted(round_.stakes)))
    as_dealt = any(ruling.endswith("play-as-dealt") for ruling in round_.rulings)
    found = []
    for view in views:
        shown = {seat_place(seat.seat): seat.hand for seat in view.seats} | {DEALER: view.dealer}
        for place in _places_that_matter(round_):
            hand, true = shown.get(place), sorted(round_.hands.get(place, ()))
            planned = true if as_dealt else [round_.order[at] for at in plan[place]]
            judged = hand.cards if hand and hand.cards else planned
            found += _unequal(f"the cards at {place}", sorted(judged), true)
    return list(dict.fromkeys(found))


def _places_that_matter(round_: Round) -> list[str]:
    alive = {seat: bets for seat, bets in round_.stakes.items() if seat not in round_.dead}
    seats = [seat for seat, bets in alive.items() if not round_.folded(seat) or "queens_up" in bets]
    against_dealer = any("play" in bets for bets in alive.values())
    return [*map(seat_place, seats), *[DEALER] * against_dealer]


def _seat_differences(round_: Round, seat: SeatView) -> list[str]:
    stakes, name = round_.stakes[seat.seat], f"seat {seat.seat}'s"
    found = _unequal(f"{name} bets", sorted(bet.bet for bet in seat.bets), sorted(stakes))
    reduced = any(ruling.endswith("reduce-play") for ruling in round_.rulings)
    for bet in seat.bets:
        # A reduced Play shows as it was made; what it settles at is compared as money.
        if bet.cents is not None and not (bet.bet == "play" and reduced):
            found += _unequal(f"{name} {bet.bet} stake", bet.cents, stakes.get(bet.bet))
    if seat.hand and seat.hand.cards:
        found += _unequal(f"{name} hand", sorted(seat.hand.cards), sorted(round_.hand(seat.seat)))
    return found


def _money_differences(seat: SeatView, stakes: dict[str, int], owed: oracle.Owed) -> list[str]:
    name = f"seat {seat.seat}'s"
    found = _unequal(f"{name} outcome", seat.outcome, owed.outcome)
    net: Counter[str] = Counter()
    for payment in seat.payments:
        if payment.bet == "progressive" and owed.meter_percent:
            # The meter may have any title, and is then the only level that a hand can win.
            level = "meter" if owed.level == "meter" else payment.pays.rpartition(" ")[2].lower()
            share = (payment.pays.split("%")[0], level)
            found += _unequal(f"{name} prize", share, (str(owed.meter_percent), owed.level))
            net[payment.bet] = owed.net[payment.bet]
        elif payment.result == "win" or payment.bet in stakes:
            net[payment.bet] += amount(payment, stakes) or 0
    return found + _unequal(f"{name} winnings", dict(net), owed.net)


def _unequal(what: str, shown: object, true: object) -> list[str]:
    return [] if shown == true else [f"{what}: the controller says {shown}, the felt {true}"]

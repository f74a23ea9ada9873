"""The shipped games settled a second time, plainly, with no code or data of the controller's.

Speed and generality are given up so that each line can be read against the printed rules.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations
from math import ceil, floor

from upcard_sim.world.felt import RANKS

FOUR_CARD_POKER = ("four-card-poker", "four-card-poker-levels")
GAMES = (*FOUR_CARD_POKER, "crazy-4-poker", "crazy-4-poker-push")

HIGH_CARD, PAIR, TWO_PAIR, STRAIGHT, FLUSH, TRIPS, STRAIGHT_FLUSH, QUADS = range(8)
QUEEN, KING, ACE = 12, 13, 14

ANTE_BONUS = {QUADS: 25, STRAIGHT_FLUSH: 20, TRIPS: 2}
ACES_UP = {QUADS: 50, STRAIGHT_FLUSH: 40, TRIPS: 8, FLUSH: 5, STRAIGHT: 4, TWO_PAIR: 3}
BAD_BEAT = {QUADS: 25_000, STRAIGHT_FLUSH: 10_000, TRIPS: 100, FLUSH: 25, STRAIGHT: 15, TWO_PAIR: 4}
QUEENS_UP = {QUADS: 50, STRAIGHT_FLUSH: 30, TRIPS: 9, FLUSH: 4, STRAIGHT: 3, TWO_PAIR: 2}
SUPER_BONUS: dict[int, int | Fraction] = {
    QUADS: 30,
    STRAIGHT_FLUSH: 15,
    TRIPS: 2,
    FLUSH: Fraction(3, 2),
    STRAIGHT: 1,
}
FOUR_ACES = 200
CAPPED_BETS = ("ante", "super_bonus", "play", "aces_up", "queens_up", "bad_beat", "ante_bonus")
BEST_FOUR_NAMES = (
    *("high-card", "pair", "two-pair", "straight", "flush"),
    *("three-of-a-kind", "straight-flush", "four-of-a-kind"),
)

# The class, then the ranks that decide within it. A larger tuple is the better hand.
Strength = tuple[int, ...]


@dataclass(frozen=True)
class Seat:
    """A supervisor may kill the hand (`dead`), or reject its prize on some bets (`barred`)."""

    cards: Sequence[str]
    stakes: Mapping[str, int]
    dead: bool = False
    barred: frozenset[str] = frozenset()

    @property
    def folded(self) -> bool:
        return "ante" in self.stakes and "play" not in self.stakes

    @property
    def earns_envy(self) -> bool:
        return not (self.folded or self.dead or self.barred & {"progressive", "envy"})


@dataclass(frozen=True)
class House:
    """The rules that a house may add to a shipped game. Caps are cents."""

    any_amount: bool = False
    table_cap: int | None = None
    player_cap: int | None = None


AS_SHIPPED = House()


@dataclass
class Owed:
    """`net` leaves out a prize from the meter, which only the pool can put a figure on."""

    outcome: str
    net: dict[str, int] = field(default_factory=dict)
    meter_percent: int = 0
    level: str = "meter"


def strength(cards: Sequence[str]) -> Strength:
    return max(_four_cards(four) for four in combinations(cards, 4))


def five_card_line(cards: Sequence[str]) -> str:
    """The hand's name in ordinary poker."""
    ranks, shape = _ranks_by_count(cards)
    flush = len({card[1] for card in cards}) == 1
    straight = len(ranks) == 5 and (ranks[0] - ranks[4] == 4 or ranks == (ACE, 5, 4, 3, 2))
    if straight and flush:
        return "royal-flush" if ranks[1] == KING and ranks[0] == ACE else "straight-flush"
    if flush:
        return "flush"
    if straight:
        return "straight"
    return {
        (4, 1): "four-of-a-kind",
        (3, 2): "full-house",
        (3, 1, 1): "three-of-a-kind",
        (2, 2, 1): "two-pair",
        (2, 1, 1, 1): "pair",
    }.get(shape, "high-card")


def best_four_line(cards: Sequence[str]) -> str:
    hand = strength(cards)
    return "four-aces" if hand == (QUADS, ACE) else BEST_FOUR_NAMES[hand[0]]


@dataclass(frozen=True)
class Progressive:
    """`line` names a hand. Each of `shares` is a percentage, and the level that it is of."""

    line: Callable[[Sequence[str]], str]
    shares: Mapping[str, tuple[int, str]]
    for_one: Mapping[str, int]
    envy_cents: Mapping[str, int]


ONE_METER = Progressive(
    five_card_line,
    {"royal-flush": (100, "meter"), "straight-flush": (10, "meter")},
    {"four-of-a-kind": 300, "full-house": 50, "flush": 40, "straight": 30, "three-of-a-kind": 9},
    {"royal-flush": 100_000, "straight-flush": 30_000},
)
THREE_LEVELS = Progressive(
    best_four_line,
    {
        "four-aces": (100, "mega"),
        "four-of-a-kind": (100, "major"),
        "straight-flush": (100, "minor"),
    },
    {"three-of-a-kind": 10, "flush": 3, "straight": 2},
    {"four-aces": 10_000, "four-of-a-kind": 1_000},
)


def progressive(game: str) -> Progressive:
    return THREE_LEVELS if game == "four-card-poker-levels" else ONE_METER


def play_that_stands(game: str, seat: Seat, rules: House = AS_SHIPPED) -> int:
    ante, play = seat.stakes["ante"], seat.stakes["play"]
    if play < ante:
        return play
    if game not in FOUR_CARD_POKER and strength(seat.cards) < (PAIR, ACE):
        return ante
    if play >= 3 * ante:
        return 3 * ante
    if rules.any_amount:
        return play
    return 2 * ante if play >= 2 * ante and game in FOUR_CARD_POKER else ante


def settle(
    game: str, dealer: Sequence[str], seats: Mapping[int, Seat], rules: House = AS_SHIPPED
) -> dict[int, Owed]:
    base_game = _four_card_poker if game in FOUR_CARD_POKER else _crazy_4_poker
    house = strength(dealer)
    owed = {}
    for number, seat in seats.items():
        if seat.dead:
            owed[number] = Owed("dead", {bet: -cents for bet, cents in seat.stakes.items()})
            continue
        owed[number] = base_game(game, seat, house)
        if "progressive" in seat.stakes:
            others = [other for at, other in seats.items() if at != number]
            _progressive(progressive(game), owed[number], seat, others)
        _bar(owed[number], seat)
    _cap([owed[number].net for number in sorted(owed, reverse=True)], rules)
    return owed


def _cap(nets: Sequence[dict[str, int]], rules: House) -> None:
    """`nets` are in pay order. Each player's cap comes first, and then the table's."""
    wins = [{bet: net[bet] for bet in CAPPED_BETS if net.get(bet, 0) > 0} for net in nets]
    due = [sum(won.values()) for won in wins]
    if rules.player_cap:
        due = [min(cents, rules.player_cap) for cents in due]
    if rules.table_cap and sum(due) > rules.table_cap:
        due = _in_proportion(rules.table_cap, due)
    for net, won, cents in zip(nets, wins, due, strict=True):
        net.update(zip(won, _in_proportion(cents, [*won.values()]), strict=True))


def _in_proportion(cents: int, claims: Sequence[int]) -> list[int]:
    """Each odd cent goes to the first of those who are then the furthest short."""
    exact = [Fraction(cents * claim, sum(claims)) for claim in claims]
    shares = [floor(share) for share in exact]
    while sum(shares) < cents:
        short = [fair - given for fair, given in zip(exact, shares, strict=True)]
        shares[short.index(max(short))] += 1
    return shares


def _bar(owed: Owed, seat: Seat) -> None:
    for bet in seat.barred & seat.stakes.keys():
        owed.net[bet] = -seat.stakes[bet]
    if "ante_bonus" in seat.barred:
        owed.net.pop("ante_bonus", None)
    if "progressive" in seat.barred:
        owed.meter_percent, owed.level = 0, "meter"


def _ranks_by_count(cards: Sequence[str]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    counts = Counter(RANKS.index(card[0]) + 2 for card in cards)
    ranks = tuple(sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True))
    return ranks, tuple(counts[rank] for rank in ranks)


def _four_cards(cards: Sequence[str]) -> Strength:
    ranks, shape = _ranks_by_count(cards)
    if len(ranks) < 4:
        return ({(4,): QUADS, (3, 1): TRIPS, (2, 2): TWO_PAIR}.get(shape, PAIR), *ranks)
    flush = len({card[1] for card in cards}) == 1
    if ranks == (ACE, 4, 3, 2):
        ranks = (4, 3, 2, 1)
    if ranks[0] - ranks[3] == 3:
        return (STRAIGHT_FLUSH if flush else STRAIGHT, *ranks)
    return (FLUSH if flush else HIGH_CARD, *ranks)


def _pair_bet(stake: int, hand: Strength, paytable: Mapping[int, int], lowest_pair: int) -> int:
    if hand[0] in paytable:
        return stake * paytable[hand[0]]
    return stake if hand >= (PAIR, lowest_pair) else -stake


def _four_card_poker(game: str, seat: Seat, house: Strength) -> Owed:
    hand, stakes = strength(seat.cards), seat.stakes
    if seat.folded:
        return Owed("fold", {bet: -cents for bet, cents in stakes.items()})
    owed = Owed("side_bet_only")
    if "ante" in stakes:
        sign = 1 if hand >= house else -1
        owed.outcome = "win" if sign == 1 else "lose"
        owed.net = {"ante": sign * stakes["ante"], "play": sign * stakes["play"]}
        if hand[0] in ANTE_BONUS:
            owed.net["ante_bonus"] = stakes["ante"] * ANTE_BONUS[hand[0]]
    if "aces_up" in stakes:
        owed.net["aces_up"] = _pair_bet(stakes["aces_up"], hand, ACES_UP, ACE)
    if "bad_beat" in stakes:
        owed.net["bad_beat"] = stakes["bad_beat"] * BAD_BEAT.get(min(hand, house)[0], -1)
    return owed


def _crazy_4_poker(game: str, seat: Seat, house: Strength) -> Owed:
    hand, stakes = strength(seat.cards), seat.stakes
    if seat.folded:
        owed = Owed("fold", {bet: -cents for bet, cents in stakes.items()})
    elif house < (HIGH_CARD, KING):
        owed = Owed("dealer_unqualified", {"ante": 0, "play": stakes["play"]})
    else:
        sign = (hand > house) - (hand < house)
        outcome = {1: "win", 0: "push", -1: "lose"}[sign]
        owed = Owed(outcome, {"ante": sign * stakes["ante"], "play": sign * stakes["play"]})
    if not seat.folded:
        unpaid = -1 if owed.outcome == "lose" and game == "crazy-4-poker" else 0
        odds = FOUR_ACES if hand == (QUADS, ACE) else SUPER_BONUS.get(hand[0], unpaid)
        owed.net["super_bonus"] = ceil(stakes["super_bonus"] * odds)
    if "queens_up" in stakes:
        owed.net["queens_up"] = _pair_bet(stakes["queens_up"], hand, QUEENS_UP, QUEEN)
    return owed


def _progressive(pays: Progressive, owed: Owed, seat: Seat, others: Sequence[Seat]) -> None:
    line = "" if seat.folded else pays.line(seat.cards)
    owed.net["progressive"] = seat.stakes["progressive"] * (pays.for_one.get(line, 0) - 1)
    owed.meter_percent, owed.level = pays.shares.get(line, (0, "meter"))
    envy = sum(pays.envy_cents.get(pays.line(o.cards), 0) for o in others if o.earns_envy)
    if envy:
        owed.net["envy"] = envy

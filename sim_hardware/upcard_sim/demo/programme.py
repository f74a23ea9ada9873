"""What the demo deals: a few staged rounds that show the product, and then ordinary play."""

import itertools
from collections.abc import Iterator

from upcard.game.bets import Bet
from upcard.game.levels import THE_METER
from upcard.round.rules import Rules
from upcard.table.settings.coverage import coverage
from upcard_sim.plans import SMALLEST_BET_CENTS, RoundPlan, SeatPlan, seat
from upcard_sim.table import Table
from upcard_sim.world.felt import seat_place
from upcard_sim.world.habits import Crowd
from upcard_sim.world.mistakes import MISTAKES

ROUNDS_BETWEEN_MISTAKES = 4
ROUNDS_BETWEEN_JACKPOTS = 25
# Nobody wants to watch a supervisor cross the floor.
CROWD = Crowd(stay_rounds=5, supervisor_away=0)

# The first of these that the game allows and the rig can see is the demo's first mistake.
_FIRST_MISTAKES = ("top-card-as-sixth", "middle-card-as-sixth", "skipped-seat", "late-bet")
_GREAT_HANDS = {
    "royal-flush": "a royal flush",
    "four-aces": "four aces",
    "four-of-a-kind": "four of a kind",
    "straight-flush": "a straight flush",
    "full-house": "a full house",
}

Staged = tuple[RoundPlan, str]


def programme(table: Table) -> Iterator[Staged]:
    """Each round's plan, with a line for the audience on what is staged in it."""
    rules = table.settings.rules
    yield _opening(rules), ""
    first = next(name for name in _FIRST_MISTAKES if name in _caught(rules))
    yield _with_mistake(_three_seats(rules, mistake=first))
    hands = _jackpot_hands(rules)
    yield from (_jackpot(rules, hand) for hand in hands) if hands else [(_ordinary(table), "")]
    yield from ordinary_play(table, but=first)


def ordinary_play(table: Table, *, ahead: int = 0, but: str = "") -> Iterator[Staged]:
    """With a mistake now and then. A table that is `ahead` makes other ones, in other rounds."""
    rules = table.settings.rules
    hands = _jackpot_hands(rules)
    jackpots = itertools.cycle(hands)
    # A repeated run needs two sound rounds just before it, which cannot be promised here.
    possible = (name for name in _caught(rules) if name not in (but, "repeated-run"))
    mistakes = itertools.islice(itertools.cycle(possible), ahead, None)
    for count in itertools.count(1 + ahead):
        if hands and count % ROUNDS_BETWEEN_JACKPOTS == 0:
            yield _jackpot(rules, next(jackpots))
        elif count % ROUNDS_BETWEEN_MISTAKES == 0:
            yield _with_mistake(_ordinary(table, next(mistakes)))
        else:
            yield _ordinary(table), ""


def _caught(rules: Rules) -> list[str]:
    return [name for name, verdict in coverage(rules).items() if verdict == "catches"]


def _ordinary(table: Table, mistake: str | None = None) -> RoundPlan:
    return table.random_plan(mistake=mistake, noise=False, crowd=CROWD)


def _with_mistake(plan: RoundPlan) -> Staged:
    return plan, f"{MISTAKES[plan.mistake or ''].what} The controller is not told."


def _player(
    rules: Rules, ante: int, *, side_bet: bool = False, progressive: bool = False
) -> SeatPlan:
    game = rules.game
    player = seat(ante=ante)
    player.bets |= dict.fromkeys(game.equal_to_ante, player.bets["ante"])
    pair_bets = [bet for bet in ("aces_up", "queens_up") if bet in game.bets]
    if side_bet and pair_bets:
        player.bets[pair_bets[0]] = SMALLEST_BET_CENTS
    if progressive and rules.pool and game.progressive:
        player.bets["progressive"] = game.progressive.stake
    return player


def _three_seats(rules: Rules, mistake: str | None = None) -> RoundPlan:
    seats = {
        1: _player(rules, 10, side_bet=True),
        3: _player(rules, 25, progressive=True),
        6: _player(rules, 5, progressive=True),
    }
    return RoundPlan(seats, mistake=mistake, crowd=CROWD)


def _opening(rules: Rules) -> RoundPlan:
    """One win, one loss and one fold."""
    plan = _three_seats(rules)
    plan.dealer_hand = "Jh Jc 9s 6d 4c 2h" if rules.game.dealer_cards == 6 else "Jh Jc 9s 6d 4c"
    for number, hand, play in (
        (1, "Ks Kd 7h 7c 3s", 1),
        (3, "8d 8s Ah 5c 2d", 1),
        (6, "Qd Ts 6h", 0),
    ):
        plan.seats[number].hand, plan.seats[number].play = hand, play
    return plan


def _jackpot_hands(rules: Rules) -> list[str]:
    """A royal flush, or for a game with levels the best hand that wins each."""
    if not rules.pool:
        return []
    best: dict[str, str] = {}
    for line in rules.game.lines(Bet.PROGRESSIVE):
        if line.jackpot_percent and (hand := line.key.replace("_", "-")) in _GREAT_HANDS:
            best.setdefault(line.level, hand)
    return ["royal-flush"] if best.keys() <= {THE_METER} else list(best.values())


def _jackpot(rules: Rules, hand: str) -> Staged:
    plan, hands = _three_seats(rules), _jackpot_hands(rules)
    del plan.seats[1]
    plan.seats[3].hand, plan.seats[6].hand, plan.dealer_hand = hand, "two-pair", "pair"
    if len(hands) > 1:
        # With a third chip in each of these rounds, a must-hit-by level is won among them.
        plan.seats[5] = _player(rules, 10, progressive=True)
    staged = f"The deck is stacked to give seat 3 {_GREAT_HANDS[hand]}"
    if rules.card_spots and hand == hands[0]:
        plan.beside = (seat_place(3),)
        staged += ", and its cards land beside their sensor"
    return plan, f"{staged}. The controller is not told."

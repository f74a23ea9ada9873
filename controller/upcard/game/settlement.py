"""Settles a round. The table, `upcard settle` and `upcard verify` all come through here."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter

from upcard.game.cap import apply_cap
from upcard.game.hands import FLOORS, class_of, five_card_rank, rate, title_of
from upcard.game.judging import Duel, ante_bonus, contest, judge, qualifies
from upcard.game.money import round_up
from upcard.game.paytables import LOSE, PUSH, Line
from upcard.game.results import Outcome, Payment, SeatHand, SeatResult, Settlement, Shown
from upcard.game.rules import Game

__all__ = ["Payment", "SeatHand", "SeatResult", "Settlement", "Shown", "largest_play", "settle"]


def settle(game: Game, dealer_cards: Sequence[str], hands: Sequence[SeatHand]) -> Settlement:
    """A Play above what the hand allows settles at the largest allowed, and the rest returns."""
    bets = game.bets
    _refuse_impossible(game, bets, dealer_cards, hands)
    dealer, best = rate(dealer_cards)
    hands = sorted(hands, key=attrgetter("seat"), reverse=True)
    ranks = [five_card_rank(hand.cards) for hand in hands]
    envied = _envied(game, hands, ranks)
    seats = [
        _settle_seat(game, bets, hand, rank, dealer, envied)
        for hand, rank in zip(hands, ranks, strict=True)
    ]
    settlement = Settlement(_shown(game, dealer, best), qualifies(game, dealer), tuple(seats))
    if game.payout_cap is None:
        return settlement
    return apply_cap(settlement, game.payout_cap, game.smallest_chip)


def largest_play(game: Game, cards: Sequence[str], ante: int, play: int) -> int:
    """The largest legal Play not above `play`; `play` itself if it is short of every one."""
    return _largest_play(game, rate(cards)[0], ante, play)


def _largest_play(game: Game, strength: int, ante: int, play: int) -> int:
    for multiple in reversed(game.play.allowed(strength)):
        if multiple * ante <= play:
            return multiple * ante
    return play


def _refuse_impossible(
    game: Game, bets: Sequence[str], dealer_cards: Sequence[str], hands: Sequence[SeatHand]
) -> None:
    if len(dealer_cards) != game.dealer_cards:
        raise ValueError(f"the dealer has {len(dealer_cards)} cards, not {game.dealer_cards}")
    offered = set(bets)
    for hand in hands:
        if len(hand.cards) != 5:
            raise ValueError(f"seat {hand.seat} has {len(hand.cards)} cards, not 5")
        if not offered.issuperset(hand.stakes):
            raise ValueError(f"seat {hand.seat} has a bet that {game.name} does not offer")


def _settle_seat(
    game: Game,
    bets: Sequence[str],
    hand: SeatHand,
    rank: int,
    dealer: int,
    envied: Sequence[tuple[int, Line]],
) -> SeatResult:
    strength, best = rate(hand.cards)
    duel = Duel(strength, rank, dealer, contest(game, strength, dealer), _folded(hand))
    payments = [_pay_bet(game, bet, hand, duel) for bet in bets if bet in hand.stakes]
    bonus = ante_bonus(game, duel)
    if bonus and "ante" in hand.stakes and not hand.dead and "ante_bonus" not in hand.barred:
        payments.append(_payment("ante_bonus", bonus, hand.stakes["ante"], game.smallest_chip))
    shown = not hand.dead and (not duel.folded or any(p.result == "win" for p in payments))
    if envied:
        payments += _envy_payments(game, hand, envied)
    return SeatResult(
        hand.seat, _shown(game, strength, best), _outcome(hand, duel), tuple(payments), shown
    )


def _folded(hand: SeatHand) -> bool:
    return "play" not in hand.stakes and "ante" in hand.stakes


def _outcome(hand: SeatHand, duel: Duel) -> Outcome:
    if hand.dead:
        return "dead"
    if "ante" not in hand.stakes:
        return "side_bet_only"
    return "fold" if duel.folded else duel.contest


def _shown(game: Game, strength: int, best: tuple[str, ...]) -> Shown:
    four_aces = game.showdown.name_four_aces and strength >= FLOORS["four_aces"]
    name = "four_aces" if four_aces else class_of(strength)
    return Shown(name, title_of(name), best)


def _pay_bet(game: Game, bet: str, hand: SeatHand, duel: Duel) -> Payment:
    line = LOSE if hand.dead or bet in hand.barred else judge(game, bet, duel)
    stake = hand.stakes[bet]
    if stake is None:
        stake = _implied_stake(game, bet, hand)
    if bet == "play" and not hand.dead:
        if "ante" not in hand.stakes:
            line = PUSH  # A Play backs an Ante; alone, it is no wager.
        elif stake and (ante := hand.stakes["ante"]):
            allowed = _largest_play(game, duel.player, ante, stake)
            return _payment(bet, line, allowed, game.smallest_chip, stake - allowed)
    return _payment(bet, line, stake, game.smallest_chip)


def _implied_stake(game: Game, bet: str, hand: SeatHand) -> int | None:
    if bet == "progressive" and game.progressive:
        return game.progressive.stake
    return hand.stakes.get("ante") if bet in game.equal_to_ante else None


@lru_cache(maxsize=2048)
def _payment(bet: str, line: Line, stake: int | None, chip: int, returned: int = 0) -> Payment:
    return Payment(
        bet,
        line.result,
        stake,
        None if stake is None else _net(line, stake, chip),
        line.key,
        line.title,
        line.pays,
        line.odds,
        line.jackpot_percent,
        returned=returned,
    )


def _net(line: Line, stake: int, chip: int) -> int:
    if line.odds:
        return round_up(stake * line.odds[0], line.odds[1], chip)
    if line.cents:
        return line.cents
    # The stake of a prize from the meter is gone too, and the pool pays the prize.
    return 0 if line.result == "push" else -stake


def _envied(game: Game, hands: Sequence[SeatHand], ranks: Sequence[int]) -> list[tuple[int, Line]]:
    """The seats whose hands earn the others envy."""
    envy = game.progressive.envy if game.progressive else None
    if envy is None:
        return []
    find = envy.pays.ladder.find
    return [
        (hand.seat, line)
        for hand, rank in zip(hands, ranks, strict=True)
        if (line := find(rank))
        and not (hand.dead or _folded(hand) or "envy" in hand.barred)
        and ("progressive" in hand.stakes or not envy.holder_must_bet)
    ]


def _envy_payments(game: Game, hand: SeatHand, envied: Sequence[tuple[int, Line]]) -> list[Payment]:
    rules = game.progressive
    if rules is None or rules.envy is None or hand.dead or "progressive" not in hand.stakes:
        return []
    if _folded(hand) and not rules.envy.to_folded_seats:
        return []
    return [
        replace(_payment("envy", line, rules.stake, game.smallest_chip), from_seat=seat)
        for seat, line in envied
        if seat != hand.seat
    ]

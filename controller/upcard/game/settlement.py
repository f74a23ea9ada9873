"""Settles a round. The table, `upcard settle` and `upcard verify` all come through here."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter

from upcard.game.bets import Bet
from upcard.game.cap import apply_caps
from upcard.game.hands import five_card_rank, rate, title_of
from upcard.game.judging import qualifies
from upcard.game.money import round_up
from upcard.game.paytables import LOSE, PUSH, Line
from upcard.game.results import UNSEEN, Outcome, Payment, SeatHand, SeatResult, Settlement, Shown
from upcard.game.rules import Game
from upcard.game.verdicts import Verdict, Verdicts, hand_name


def settle(game: Game, dealer_cards: Sequence[str], hands: Sequence[SeatHand]) -> Settlement:
    """A Play above what the hand allows settles at the largest allowed, and the rest returns."""
    return _settler(game).settle(dealer_cards, hands)


def settle_progressive(game: Game, hands: Sequence[SeatHand]) -> Settlement:
    """The progressive and envy alone, which need no dealer's hand."""
    return _settler(game).settle_progressive(hands)


def largest_play(game: Game, cards: Sequence[str], ante: int, play: int) -> int:
    """What stands of a Play on these cards."""
    return game.play.standing(game.play.allowed(rate(cards)[0]), ante, play)


class _Settler:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._bets = frozenset(game.bets)
        self._chip = game.smallest_chip
        self._verdicts = Verdicts(game)
        lost = tuple((bet, LOSE) for bet in game.bets)
        self._unseen = Verdict("", "", "lose", lost, None, None, game.play.multiples)

    def settle(self, dealer_cards: Sequence[str], hands: Sequence[SeatHand]) -> Settlement:
        game = self._game
        self._refuse_impossible(dealer_cards, hands)
        dealer, best = rate(dealer_cards)
        name, seats = hand_name(game, dealer), self._settle_seats(hands, dealer)
        result = Settlement(Shown(name, title_of(name), best), qualifies(game, dealer), (*seats,))
        return apply_caps(game, result) if game.payout_cap or game.player_payout_cap else result

    def settle_progressive(self, hands: Sequence[SeatHand]) -> Settlement:
        def pooled(seat: SeatResult) -> SeatResult:
            payments = tuple(each for each in seat.payments if each.bet.pooled)
            outcome = seat.outcome if seat.outcome in ("fold", "dead") else "side_bet_only"
            return replace(seat, outcome=outcome, payments=payments)

        return Settlement(UNSEEN, True, tuple(map(pooled, self._settle_seats(hands, dealer=0))))

    def _settle_seats(self, hands: Sequence[SeatHand], dealer: int) -> list[SeatResult]:
        hands = sorted(hands, key=attrgetter("seat"), reverse=True)
        seats, envied = [], []
        for hand in hands:
            seat, envy = self._settle_seat(hand, dealer)
            seats.append(seat)
            if envy:
                envied.append((hand, envy))
        if envied:
            seats = [self._add_envy(*pair, envied) for pair in zip(hands, seats, strict=True)]
        return seats

    def _refuse_impossible(self, dealer_cards: Sequence[str], hands: Sequence[SeatHand]) -> None:
        if len(dealer_cards) != (expected := self._game.dealer_cards):
            raise ValueError(f"the dealer has {len(dealer_cards)} cards, not {expected}")
        for hand in hands:
            if len(hand.cards) != 5 and (hand.cards or not (hand.dead or _folded(hand))):
                raise ValueError(f"seat {hand.seat} has {len(hand.cards)} cards, not 5")
            if not self._bets.issuperset(hand.stakes):
                raise ValueError(f"seat {hand.seat} has a bet that the game does not offer")

    def _settle_seat(self, hand: SeatHand, dealer: int) -> tuple[SeatResult, Line | None]:
        """The seat's own result, and the envy that its hand would earn the others."""
        folded = _folded(hand)
        if not hand.cards:
            lost, outcome = self._payments(hand, self._unseen), _outcome(hand, self._unseen, folded)
            return SeatResult(hand.seat, UNSEEN, outcome, lost, shown=False), None
        strength, best = rate(hand.cards)
        verdict = self._verdicts.find(strength, five_card_rank(hand.cards), dealer, folded)
        if hand.dead or hand.barred:
            verdict = _overruled(verdict, hand)
        payments = self._payments(hand, verdict)
        shown = not hand.dead and (not folded or any(p.result == "win" for p in payments))
        best_hand = Shown(verdict.name, verdict.title, best)
        outcome = _outcome(hand, verdict, folded)
        return SeatResult(hand.seat, best_hand, outcome, payments, shown), verdict.envy

    def _payments(self, hand: SeatHand, verdict: Verdict) -> tuple[Payment, ...]:
        stakes, chip, payments = hand.stakes, self._chip, []
        for bet, line in verdict.lines:
            if bet not in stakes:
                continue
            if bet == Bet.PLAY and not hand.dead:
                payments.append(self._pay_play(hand, line, verdict.multiples))
            else:
                stake = stakes[bet] or self._implied_stake(hand, bet)
                payments.append(_payment(bet, line, stake, chip))
        if verdict.ante_bonus and Bet.ANTE in stakes:
            payments.append(_payment(Bet.ANTE_BONUS, verdict.ante_bonus, stakes[Bet.ANTE], chip))
        return tuple(payments)

    def _pay_play(self, hand: SeatHand, line: Line, multiples: tuple[int, ...]) -> Payment:
        play, ante = hand.stakes[Bet.PLAY], hand.stakes.get(Bet.ANTE)
        if play and ante:
            allowed = self._game.play.standing(multiples, ante, play)
            return _payment(Bet.PLAY, line, allowed, self._chip, play - allowed)
        # A Play backs an Ante; alone, it is no wager.
        return _payment(Bet.PLAY, line if Bet.ANTE in hand.stakes else PUSH, play, self._chip)

    def _implied_stake(self, hand: SeatHand, bet: Bet) -> int | None:
        follows = Bet.ANTE if bet in self._game.equal_to_ante else bet
        return self._game.fixed_stake(bet) or hand.stakes.get(follows)

    def _add_envy(
        self, hand: SeatHand, seat: SeatResult, envied: Sequence[tuple[SeatHand, Line]]
    ) -> SeatResult:
        rules = self._game.progressive
        if rules is None or rules.envy is None or hand.dead or Bet.PROGRESSIVE not in hand.stakes:
            return seat
        if seat.outcome == "fold" and not rules.envy.to_folded_seats:
            return seat
        envy = tuple(
            replace(_payment(Bet.ENVY, line, rules.stake, self._chip), from_seat=holder.seat)
            for holder, line in envied
            if holder is not hand
            and (Bet.PROGRESSIVE in holder.stakes or not rules.envy.holder_must_bet)
        )
        return replace(seat, payments=seat.payments + envy)


@lru_cache(maxsize=8)
def _settler(game: Game) -> _Settler:
    return _Settler(game)


def _folded(hand: SeatHand) -> bool:
    return Bet.PLAY not in hand.stakes and Bet.ANTE in hand.stakes


def _overruled(verdict: Verdict, hand: SeatHand) -> Verdict:
    def stands(bet: Bet) -> bool:
        return not hand.dead and bet not in hand.barred

    return replace(
        verdict,
        lines=tuple((bet, line if stands(bet) else LOSE) for bet, line in verdict.lines),
        ante_bonus=verdict.ante_bonus if stands(Bet.ANTE_BONUS) else None,
        envy=verdict.envy if stands(Bet.ENVY) else None,
    )


def _outcome(hand: SeatHand, verdict: Verdict, folded: bool) -> Outcome:
    if hand.dead:
        return "dead"
    if Bet.ANTE not in hand.stakes:
        return "side_bet_only"
    return "fold" if folded else verdict.contest


# Payments recur. Without this cache, `upcard settle` takes 40% longer.
@lru_cache(maxsize=4096)
def _payment(bet: Bet, line: Line, stake: int | None, chip: int, returned: int = 0) -> Payment:
    return Payment(
        bet,
        line.result,
        stake,
        None if stake is None else net_cents(line, stake, chip),
        line.key,
        line.title,
        line.pays,
        line.odds,
        line.jackpot_percent,
        returned=returned,
        level=line.level,
    )


def net_cents(line: Line, stake: int, chip: int) -> int:
    if line.odds:
        return round_up(stake * line.odds[0], line.odds[1], chip)
    if line.cents:
        return line.cents
    # The stake of a prize from the meter is gone too, and the pool pays the prize.
    return 0 if line.result == "push" else -stake

"""What a trial concludes of a dealer who presses nothing."""

from typing import Literal

from upcard.game.bets import Bet
from upcard.round.copying import replace
from upcard.round.events.base import Event, round_of, with_deal
from upcard.round.events.sensing import with_used
from upcard.round.state import Seat, State
from upcard.round.values import PlannedPacket, Shuffle, Stake


class Inferred(Event, kind="inferred"):
    """The dealer has begun to deal, wants the stub, or has no more decisions to wait for.

    No sensor can tell that the dealer's cards are up, so an inferred reveal gives no result.
    """

    step: Literal["lock", "stub", "reveal"]

    def apply(self, state: State) -> State:
        live = round_of(state)
        deal = replace(live.deal, in_doubt=live.deal.in_doubt or self.step == "reveal")
        return replace(state, round=replace(live, deal=deal, inferred=(*live.inferred, self.step)))


class BetCorrected(Event, kind="bet-corrected"):
    """An inferred lock took a sleeve for this bet, or caught it in the middle of a restack.

    One that stands has no known stake.
    """

    seat: int
    bet: Bet
    stands: bool
    plan: tuple[PlannedPacket, ...]

    def apply(self, state: State) -> State:
        live = round_of(state)
        before = live.seats[self.seat].bets if self.seat in live.seats else {}
        bets = {bet: stake for bet, stake in before.items() if bet != self.bet}
        if self.stands:
            bets[self.bet] = Stake()
        seats = {**live.seats, self.seat: Seat(bets, "undecided" if Bet.ANTE in bets else "none")}
        seats = {number: seats[number] for number in sorted(seats) if seats[number].bets}
        deal = replace(live.deal, plan=self.plan)
        return replace(state, round=replace(live, seats=seats, deal=deal))


class DeckCorrected(Event, kind="deck-corrected"):
    """The first packet is of this deck, and the one that LOCK took is still to come."""

    shuffle: Shuffle

    def apply(self, state: State) -> State:
        deal = round_of(state).deal
        if waiting := deal.shuffle:
            used = tuple(each for each in state.used if each != waiting.id)
            state = replace(state, ready=(waiting, *state.ready), used=used)
        return with_deal(with_used(state, self.shuffle.id), replace(deal, shuffle=self.shuffle))

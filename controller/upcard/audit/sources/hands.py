"""One value for each seat with a bet in each closed round. It holds hidden cards."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from upcard.audit.sources.history import History
from upcard.audit.sources.summaries import Summary
from upcard.contract.base import Grade, Person
from upcard.game.bets import Bet
from upcard.game.paytables import Result
from upcard.game.results import Outcome, Payment, SeatResult
from upcard.game.rules import Game
from upcard.odds.decisions import Prospect, decisions
from upcard.odds.tally import FOLD
from upcard.records.store import LAST
from upcard.round.events.base import Event
from upcard.round.events.play import Locked, RoundClosed
from upcard.round.events.sessions import SeatRated
from upcard.round.places import Place, place_of
from upcard.round.seating import Player, Session, session_id
from upcard.round.state import Round, State
from upcard.round.values import Cards, Decision, Stake


class Paid(NamedTuple):
    """`net` is the player's gain, or None where the stake or the meter is not known."""

    bet: Bet
    result: Result
    net: int | None


@dataclass(frozen=True, repr=False, slots=True)
class Hand:
    """Cards are empty where nobody can say what they were. Times are by the wall clock.

    `result` is None in a round that was void, or was not settled. `closed` is the whole round.
    """

    table: str
    closed: Round
    game: Game
    locked_ms: int
    seat: int
    session: str
    player: Player
    cards: Cards
    dealer_cards: Cards
    decision: Decision
    stakes: Mapping[Bet, Stake]
    result: SeatResult | None

    @property
    def round(self) -> int:
        return self.closed.number

    @property
    def dealer(self) -> Person:
        return self.closed.dealer

    @property
    def up_card(self) -> str | None:
        """The card that the players saw, in a game that shows one.

        Where nobody scanned or keyed it, it is the sixth card on which the round was settled.
        """
        if not self.game.deal.up_card or self.closed.deal.unrecorded:
            return None
        settled_on = self.dealer_cards[-1] if self.result and self.dealer_cards else None
        return self.closed.deal.up_card or settled_on

    @property
    def grades(self) -> dict[str, Grade]:
        return self.closed.grades

    @property
    def void(self) -> bool:
        return self.closed.refunds is not None

    @property
    def killed(self) -> bool:
        return self.closed.seats[self.seat].dead

    @property
    def hidden(self) -> bool:
        """It was folded, or for some other reason was never turned up for a result."""
        return self.decision == "fold" or not (self.result and self.result.shown)

    @property
    def outcome(self) -> Outcome | None:
        """None unless the base game was settled."""
        settlement = self.closed.showdown.settlement
        return self.result.outcome if self.result and settlement and settlement.whole else None

    @property
    def multiple(self) -> Fraction | None:
        """The Play that stood, in Antes: 0 for a fold, and None if either stake is not known."""
        if self.decision != "play":
            return Fraction(FOLD) if self.decision == "fold" else None
        ante, play = self.stakes.get(Bet.ANTE, Stake()).cents, self.staked(Bet.PLAY).cents
        return Fraction(play, ante) if ante and play else None

    def staked(self, bet: Bet) -> Stake:
        """What stood of a stake, without the excess of a Play that was too large."""
        stake = self.stakes[bet]
        payments = self.result.payments if self.result else ()
        stood = next((each.stake for each in payments if each.bet == bet), None)
        if stake.cents is None and bet in self.game.equal_to_ante:
            return self.stakes.get(Bet.ANTE, stake)
        return Stake(stood, stake.source) if stood and stake.cents else stake

    @property
    def results(self) -> list[Paid]:
        """In pay order. Envy may come more than once."""
        return [*map(self._paid, self.result.payments)] if self.result else []

    def prospect(self) -> Prospect | None:
        """What each decision was worth, if the seat made one and all that it saw is on record."""
        decided = self.decision in ("play", "fold") and not self.killed and Bet.ANTE in self.stakes
        if not (decided and self.cards) or (self.game.deal.up_card and not self.up_card):
            return None
        return decisions(self.game).prospect(self.cards, self.up_card)

    def _paid(self, payment: Payment) -> Paid:
        bet, barred = payment.bet, self.closed.seats[self.seat].barred
        if payment.result == "win" and bet in barred and bet != Bet.ENVY:
            # Its prize was rejected after the round had closed, which settles nothing again.
            return Paid(bet, "lose", -(payment.stake or 0)) if bet.racked else Paid(bet, "push", 0)
        if payment.jackpot_percent:
            meter = self.closed.showdown.meter_prizes.get(self.seat)
            return Paid(bet, "win", None if meter is None else meter + (payment.net or 0))
        return Paid(bet, payment.result, payment.net)


class Dealing:
    """Makes the hands of one table's rounds, from record `first` on.

    What a supervisor says of a session counts if it comes before record `until`.
    """

    def __init__(self, history: History, first: int, until: int = LAST) -> None:
        self._table, self._locked_ms = history.table, 0
        # Read ahead, because a card that is attached late is that of the whole session.
        said = map(history.event, history.records(first, until - 1, kinds=[SeatRated.kind]))
        self._players = {each.session: each.player for each in said if isinstance(each, SeatRated)}

    def closed_by(self, event: Event, state: State, at_ms: int) -> list[Hand]:
        """To be given each event in turn, with the state that it leads to."""
        if isinstance(event, Locked):
            self._locked_ms = at_ms
        if not (isinstance(event, RoundClosed) and state.previous and state.rules):
            return []
        closed, sessions = state.previous.round, state.seating.sessions
        return hands_in(
            self._table, closed, state.rules.game, self._locked_ms, sessions, self._players
        )

    def of(self, summary: Summary) -> list[Hand]:
        """With what was done about its prizes after it closed. There are none while it is open."""
        if summary.closed is None or summary.account.rules is None:
            return []
        closed, game = summary.closed, summary.account.rules.game
        return hands_in(
            self._table, closed, game, summary.locked_ms, summary.sessions, self._players
        )


def hands_in(
    table: str,
    closed: Round,
    game: Game,
    locked_ms: int,
    sessions: Mapping[int, Session],
    players: Mapping[str, Player],
) -> list[Hand]:
    """By seat."""
    settlement = closed.showdown.settlement if closed.refunds is None else None
    results = {each.seat: each for each in settlement.seats} if settlement else {}
    known, game = _known_hands(closed), _the_first_like(game)
    return [
        Hand(
            table=table,
            closed=closed,
            game=game,
            locked_ms=locked_ms,
            seat=number,
            session=session_id(table, sessions[number].id),
            player=players.get(sessions[number].id) or sessions[number].player,
            cards=known.get(place_of(number), ()),
            dealer_cards=known.get(Place.DEALER, ()),
            decision=seat.decision,
            stakes=seat.staked,
            result=results.get(number),
        )
        for number, seat in sorted(closed.seats.items())
        if seat.bets
    ]


@cache
def _the_first_like(game: Game) -> Game:
    """Each journal has its own copy, and to compare two for every hand would be slow."""
    return game


def _known_hands(closed: Round) -> dict[Place, Cards]:
    """The results waited for cards that settled every doubt about the hands that they show."""
    deal, settlement = closed.deal, closed.showdown.settlement
    if deal.in_doubt and not deal.unrecorded:
        return {}
    doubted = set(deal.doubted)
    if settlement and (shown := {place_of(each.seat) for each in settlement.seats if each.shown}):
        doubted -= {Place.DEALER, *shown}
        if len(doubted) == 1:  # It has the one packet that is left.
            doubted.clear()
    return {place: cards for place, cards in deal.hands.items() if place not in doubted}

"""Events of one round, from the lock to the close."""

from upcard.contract.base import Grade, Person
from upcard.contract.pool import PoolTerms
from upcard.game.bets import Bet
from upcard.game.levels import THE_METER
from upcard.game.results import Settlement
from upcard.round.copying import replace
from upcard.round.events.base import Event, round_of, with_deal, with_seat, with_showdown
from upcard.round.events.sensing import with_used
from upcard.round.places import Place, Spot
from upcard.round.state import ClosedRound, Deal, Round, Seat, State, Touch
from upcard.round.values import CardEntry, Cards, Decision, PlannedPacket, Refund, Shuffle, Stake


class Locked(Event, kind="locked"):
    id: str
    at_ms: int
    dealer: Person
    bets: dict[int, dict[Bet, Stake]]
    no_bets: tuple[Spot, ...]
    gaps: tuple[Spot, ...]
    plan: tuple[PlannedPacket, ...]
    shuffle: Shuffle | None
    by_hand: bool
    sampled: bool
    unrecorded: bool = False

    def apply(self, state: State) -> State:
        deal = Deal(self.plan, self.shuffle, self.by_hand, self.sampled, self.unrecorded)
        live = Round(
            number=state.number,
            id=self.id,
            locked_ms=self.at_ms,
            dealer=self.dealer,
            seats={
                seat: Seat(bets, "undecided" if Bet.ANTE in bets else "none")
                for seat, bets in self.bets.items()
            },
            no_bets=self.no_bets,
            deal=replace(deal, in_doubt=self.by_hand),
            gaps=self.gaps,
            levels=_titles(state.pool_terms),
        )
        if self.shuffle:
            state = with_used(state, self.shuffle.id)
        seating = state.seating.at_lock(self.at_ms)
        return replace(
            state, round=live, seating=seating, press=None, notice=None, clock_ms=self.at_ms
        )


def _titles(terms: PoolTerms | None) -> dict[str, str]:
    if terms is None or len(terms.levels) < 2:
        return {}
    return {THE_METER: terms.levels[0].title} | {each.name: each.title for each in terms.levels}


class HandsDealt(Event, kind="hands-dealt"):
    """Who holds what, as far as the sensors show. A later one corrects the places that it names."""

    hands: dict[Place, Cards]

    def apply(self, state: State) -> State:
        deal = round_of(state).deal
        return with_deal(state, replace(deal, hands={**deal.hands, **self.hands}))


class CardsInDoubt(Event, kind="cards-in-doubt"):
    def apply(self, state: State) -> State:
        return with_deal(state, replace(round_of(state).deal, in_doubt=True))


class SixthCardEntered(Event, kind="sixth-card-entered"):
    """None clears an entry that is to be made again."""

    entry: CardEntry | None

    def apply(self, state: State) -> State:
        deal = replace(round_of(state).deal, sixth=self.entry)
        if self.entry is None:
            deal = replace(deal, up_card=None)
        return replace(with_deal(state, deal), notice=None)


class UpCardShown(Event, kind="up-card-shown"):
    card: str

    def apply(self, state: State) -> State:
        return with_deal(state, replace(round_of(state).deal, up_card=self.card))


class Graded(Event, kind="graded"):
    check: str
    grade: Grade

    def apply(self, state: State) -> State:
        live = round_of(state)
        if self.grade == "mismatch" and (sound := live.grades.get(self.check)):
            live = replace(live, sound_grades={**live.sound_grades, self.check: sound})
        return replace(state, round=replace(live, grades={**live.grades, self.check: self.grade}))


class DecisionsOpened(Event, kind="decisions-opened"):
    def apply(self, state: State) -> State:
        live = round_of(state)
        return replace(with_deal(state, replace(live.deal, gaps=live.gaps)), notice=None)


class Decided(Event, kind="decided"):
    """A fold, or a decision that the dealer declared for a blind spot."""

    seat: int
    decision: Decision
    declared: bool = False

    def apply(self, state: State) -> State:
        seat = round_of(state).seats[self.seat]
        seat = replace(seat, decision=self.decision, declared=self.declared)
        if state.press and self.decision == "fold" and seat.called_ms is None:
            seat = replace(seat, called_ms=state.press.at_ms)
        return replace(with_seat(state, self.seat, seat), notice=None)


class StakeEntered(Event, kind="stake-entered"):
    seat: int
    bets: tuple[Bet, ...]
    cents: int
    by: Person

    def apply(self, state: State) -> State:
        state = replace(state, notice=None)
        seat, stake = round_of(state).seats[self.seat], Stake(self.cents, "entered")
        if self.seat in (showdown := round_of(state).showdown).envy_only:
            # The hand may now need a prize of its own, so it is judged and verified afresh.
            others = tuple(each for each in showdown.envy_only if each != self.seat)
            state, seat = (
                with_showdown(state, replace(showdown, envy_only=others)),
                replace(seat, prize=None),
            )
        if self.bets == (Bet.PLAY,):
            return with_seat(state, self.seat, replace(seat, play=stake))
        bets = {**seat.bets, **dict.fromkeys(self.bets, stake)}
        return with_seat(state, self.seat, replace(seat, bets=bets))


class HandKilled(Event, kind="hand-killed"):
    """`play` was down before the reveal, and is lost with the rest."""

    seat: int
    play: Stake | None = None

    def apply(self, state: State) -> State:
        live = round_of(state)
        seat = live.seats[self.seat]
        seat = replace(seat, dead=True, killed_ms=seat.killed_ms or live.ruled_ms)
        if self.play is not None:
            seat = replace(seat, decision="play", play=self.play)
        return with_seat(state, self.seat, seat)


class Revealed(Event, kind="revealed"):
    """The decisions are final. `lying` are the places whose cards are on the felt.

    `gaps` are the payout antennas that are not known to be empty, and so cannot show a payment.
    """

    plays: dict[int, Stake]
    lying: tuple[Place, ...]
    gaps: tuple[Spot, ...] = ()
    at_ms: int

    def apply(self, state: State) -> State:
        live = round_of(state)
        played = {
            seat: replace(live.seats[seat], decision="play", play=stake)
            for seat, stake in self.plays.items()
        }
        live = replace(
            live,
            seats={**live.seats, **played},
            touches=tuple(Touch(place, state.felt[place.card_spot]) for place in self.lying),
            gaps=self.gaps,
            showdown=replace(live.showdown, revealed_ms=self.at_ms, to_settle=True),
        )
        return replace(state, round=live, press=None, notice=None, clock_ms=self.at_ms)


class EntryChanged(Event, kind="entry-changed"):
    entry: CardEntry | None

    def apply(self, state: State) -> State:
        return replace(state, entry=self.entry, notice=None)


class HandProved(Event, kind="hand-proved"):
    """A whole hand on the felt was compared with the record. `inconclusive` withdraws that."""

    place: Place
    grade: Grade

    def apply(self, state: State) -> State:
        showdown = round_of(state).showdown
        proved = {**showdown.proved, self.place: self.grade}
        if self.grade == "inconclusive":
            del proved[self.place]
        return with_showdown(state, replace(showdown, proved=proved))


class Settled(Event, kind="settled"):
    """The awards as computed, so that new code cannot change them. The last one stands.

    There is no settlement where the cards are in doubt. `reportable` names each seat and bet whose
    award meets the tax thresholds.
    """

    settlement: Settlement | None
    reportable: tuple[tuple[int, Bet], ...]
    at_ms: int

    def apply(self, state: State) -> State:
        showdown = replace(
            round_of(state).showdown,
            settlement=self.settlement,
            reportable=self.reportable,
            to_settle=False,
            settled_ms=self.at_ms,
        )
        return replace(with_showdown(state, showdown), clock_ms=self.at_ms)

    def dump(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class PayoutSeen(Event, kind="payout-seen"):
    seat: int
    cents: int

    def apply(self, state: State) -> State:
        live = round_of(state)
        seats = {**live.seats, self.seat: replace(live.seats[self.seat], paid=self.cents)}
        return replace(state, round=replace(live, seats=seats))


class Voided(Event, kind="voided"):
    """Every wager goes back, and any settlement is cancelled."""

    refunds: tuple[Refund, ...]

    def apply(self, state: State) -> State:
        # A journal's loss is no fault of the round, and only its own hold can accept it.
        holds = tuple(hold for hold in state.holds if state.loss and hold.id == state.loss.hold)
        return replace(state, round=replace(round_of(state), refunds=self.refunds), holds=holds)


class RoundClosed(Event, kind="round-closed"):
    def apply(self, state: State) -> State:
        live = round_of(state)
        deal = replace(live.deal, packets=(), stub=None, takes=(), touches=(), gaps=None)
        showdown = replace(live.showdown, envy_only=())
        live = replace(live, deal=deal, showdown=showdown, touches=(), gaps=(), sound_grades={})
        seats = {
            number: replace(seat, stirred_ms=None, killed_ms=0, owed=(), play_left=False)
            for number, seat in live.seats.items()
        }
        live = replace(live, seats=seats)
        betting = (number for number, seat in live.seats.items() if seat.bets)
        at_ms = max(live.locked_ms, showdown.revealed_ms or 0, showdown.settled_ms, live.ruled_ms)
        return replace(
            state,
            seating=state.seating.after_round(betting, state.boot, live.number, at_ms),
            number=state.number + 1,
            round=None,
            previous=ClosedRound(live, state.deviations, state.rulings),
            deviations=(),
            rulings=(),
            press=None,
            entry=state.entry if state.entry and state.entry.by else None,
            notice=None,
        )

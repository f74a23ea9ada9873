"""The dealer, who acts with keys, a badge, cards and chips, and reads only the terminal.

Each method does what is left of its step and returns at a hold, so it can be called again.
"""

from upcard.contract.commands import (
    CallFloor,
    CountStub,
    Declare,
    KeyCards,
    Lock,
    NextRound,
    Reveal,
    SignIn,
)
from upcard.contract.views import DealerState, Step
from upcard_sim.people import dealing, moves, paying, showing, untidy_dealing
from upcard_sim.people.players import Players
from upcard_sim.people.station import Station
from upcard_sim.people.terminal import ANSWER_S
from upcard_sim.rig.card_sources import DECK_FAULTS, CardSource
from upcard_sim.rig.console import Console
from upcard_sim.world import habits, pace
from upcard_sim.world.felt import DEALER, RANKS, SUITS, bet_spot, card_spot, seat_place
from upcard_sim.world.procedure import HAND

DEAL_STEPS = ("deal", "unload-stub", "count-stub", "scan-cards", "key-cards")


class Dealer:
    def __init__(
        self, station: Station, console: Console, players: Players, source: CardSource
    ) -> None:
        self._at = station
        self._console = console
        self._players = players
        self._machine = source
        self._by_hand = source.by_hand()

    @property
    def source(self) -> CardSource:
        return self._by_hand if self._at.terminal.state.by_hand else self._machine

    async def sign_in(self) -> None:
        dealer = self._at.crew["dealer"]
        if not await self._console.identify(dealer):
            await self._at.terminal.command(SignIn(), dealer.credential)

    async def load(self) -> None:
        """Take out whatever the shuffler gives up, and put in every deck that is not in use."""
        await self.source.take_stub(0)
        if self._at.terminal.state.phase in ("closed", "betting"):
            self.source.gather()
        faults = (fault for fault in DECK_FAULTS if self.source.is_empty)
        self.source.load(next(filter(self._at.round.errs, faults), None))

    async def lock(self) -> bool:
        """Press LOCK once. False if it was refused, or a hold came first."""
        at = self._at
        await self.load()
        state = await at.terminal.until(_has_a_deck, "a shuffled deck")
        if state.phase == "betting" and not state.holds:
            at.round.number = state.round.number
            await self._press("lock")
        await self._rack_progressive_chips()
        return at.round.locked

    async def deal(self, mistake: str | None = None) -> None:
        """Deal, unload the stub and show the up card, until decisions open or a hold stops it."""
        terminal = self._at.terminal
        self._at.round.plan.mistake = mistake or self._at.round.plan.mistake

        async def next_step() -> None:
            await self.follow_deal_step(terminal.state)

        def is_over(state: DealerState) -> bool:
            unled = state.phase == "deciding" and self._at.still_dealing
            return bool(state.holds) or not (state.phase == "dealing" or unled)

        await terminal.work_until(is_over, next_step, "the deal to end")

    async def follow_deal_step(self, state: DealerState) -> None:
        at, step = self._at, state.step
        await self._rack_progressive_chips()
        await self.follow_moves()
        if state.phase in ("dealing", "deciding") and at.round.moves_left is None:
            if not at.untidy:
                await self._players.tamper_with_bets()
            dealing.begin(at, self.source)
        if at.round.moves_left:
            if at.untidy:
                await untidy_dealing.carry_on(at, self.source, self._players)
            else:
                await dealing.carry_on(at, self.source)
            await self._scan_early()
        elif step.code == "unload-stub":
            await at.pace.move(pace.REACH)
            await self.source.take_stub(ANSWER_S)
            if state.phase == "betting":
                await self.load()
        elif step.code == "count-stub":
            await self._count_stub()
        elif at.retrofit and step.place and "to go" in step.text:
            await showing.pick(at, self._console, step.place)
        elif step.code in ("scan-cards", "key-cards"):
            await self._enter_cards(step.place or DEALER, step.cards, step.code == "scan-cards")
            # The terminal counts the cards down, and one more scan would go to the next hand.
            await at.terminal.shows_within(ANSWER_S, lambda now: _asks(now.step) != _asks(step))

    async def hear_complaints(self) -> bool:
        """An untidy player who has a bet and no cards says so, and the dealer calls the floor."""
        round_ = self._at.round
        passed_over = any(bets and not round_.hand(seat) for seat, bets in round_.stakes.items())
        if not self._at.untidy or not passed_over or round_.floor_called or self._at.still_dealing:
            return False
        await self._at.spend(habits.TALKING)
        await self._call_the_floor()
        return True

    async def declare_blind_seats(self) -> None:
        """Say what each seat did whose spots the controller cannot see."""
        round_ = self._at.round
        for seat in round_.decided.intersection(self._at.terminal.state.blind_seats):
            declared = Declare(seat=seat, decision="fold" if round_.folded(seat) else "play")
            await self._at.terminal.command(declared)

    async def reveal(self) -> bool:
        """Press REVEAL once. False if the results did not follow."""
        if not self._at.still_dealing:
            await self._press("reveal")
        return self._at.terminal.state.phase == "settling"

    async def follow_moves(self) -> None:
        """Those that do not wait for the results: after a ruling, or for a chip that is no bet."""
        moves.pay_late_prizes(self._at)
        if self._at.terminal.state.phase in ("dealing", "deciding"):
            await moves.follow(self._at)

    async def pay(self) -> None:
        """Pay and take, gather the cards, and put the deck back in the shuffler."""
        at = self._at
        if at.retrofit and await self._enter_winners():
            return
        if not await paying.pay_and_take(at):
            return
        await self._clear_cards()
        await at.pace.move(pace.THINK)
        self.source.gather()
        if self.source.shuffles:
            self.source.load()
        elif not at.rules.card_spots:
            await at.terminal.command(NextRound())

    async def clear_up(self) -> None:
        """After the close: the round's last moves are made, and the players take the rest."""
        at = self._at
        await self._clear_cards()
        await moves.follow(at)
        moves.pay_late_prizes(at)
        await self.source.take_stub(ANSWER_S if self.source.is_dealing else 0)
        self.source.gather()
        winners_stay = at.round.plan.noise and not at.round.void
        for spot in at.felt.spots_with_chips():
            if not winners_stay or spot.endswith((".payout", ".play")):
                at.purses.pick_up(spot)

    async def _enter_winners(self) -> bool:
        """All of them, before the floor is called. False if there was none to enter."""
        at, entered = self._at, set()
        while (place := showing.next_to_enter(at)) and place not in entered:
            entered.add(place)
            if not await showing.pick(at, self._console, place):
                break
            await self.follow_deal_step(at.terminal.state)
        return bool(entered)

    async def _clear_cards(self) -> None:
        for spot in self._at.felt.spots_with_cards():
            await self._at.take_cards(spot)

    async def _press(self, key: str) -> None:
        at, before = self._at, self._at.terminal.state
        # A tidy dealer sees a hand that is left from an untidy round, as any other would.
        if at.untidy or at.cluttered:
            await self._wait_for_hands_to_clear()
            if at.terminal.state.holds or at.terminal.state.phase != before.phase:
                return

        def moved_on(state: DealerState) -> bool:
            self._note_refused_chips(state)
            asks = state.step.code in DEAL_STEPS
            return bool(state.phase != before.phase or state.holds or asks)

        def answered(state: DealerState) -> bool:
            return moved_on(state) or bool(state.notice)

        moves.pay_late_prizes(at)
        at.round.presses += 1
        at.round.hands_off = True
        at.round.reveal_pressed |= key == "reveal"
        self._players.note_masking()
        if not await self._console.press(key):
            await at.terminal.command(Lock() if key == "lock" else Reveal())
        await at.terminal.shows_within(ANSWER_S, lambda state: not state.notice)
        if await at.terminal.shows_within(ANSWER_S, lambda s: answered(s) or _says_wait(s)):
            patience_s = at.terminal.patience_s
            await at.terminal.shows_within(patience_s, lambda s: answered(s) or not _says_wait(s))
        at.round.hands_off = False
        if (notice := at.terminal.state.notice) and not moved_on(at.terminal.state):
            at.round.refusals.append(notice)

    async def _wait_for_hands_to_clear(self) -> None:
        """The dealer looks at the bets, and after a refusal at the card spots too."""
        at = self._at
        seats = range(1, at.rules.rig.seats + 1)
        spots = [bet_spot(seat, bet) for seat in seats for bet in at.game.bets]
        if at.terminal.state.notice:
            spots += map(card_spot, (DEALER, *map(seat_place, seats)))
        while any(map(at.felt.is_touched, spots)):
            await at.spend(habits.GLANCE)
        await at.spend(habits.GLANCE)

    async def _call_the_floor(self) -> None:
        if not self._at.terminal.state.holds:
            self._at.round.floor_called = True
            await self._at.terminal.command(CallFloor(about="misdeal"))

    def _note_refused_chips(self, state: DealerState) -> None:
        round_, progressive = self._at.round, state.progressive
        if not round_.locked:
            round_.refused_chips.update(
                progressive.refused if progressive and progressive.open else round_.stakes
            )

    async def _rack_progressive_chips(self) -> None:
        """Every one is racked, unless the terminal says to return it."""
        at, state = self._at, self._at.terminal.state
        if at.round.locked or state.phase in ("closed", "betting"):
            return
        self._note_refused_chips(state)
        at.round.locked = True
        taken = {s.seat for s in state.round.seats for bet in s.bets if bet.bet == "progressive"}
        for seat, stakes in at.round.stakes.items():
            if seat in at.round.refused_chips - taken:
                stakes.pop("progressive", None)
        for seat in range(1, at.rules.rig.seats + 1):
            if at.felt.chips(spot := bet_spot(seat, "progressive")):
                await at.reach_for_chips(spot)
                await moves.follow(at, seat)
                at.memory.swept[spot] += at.felt.take_chips(spot)

    async def _scan_early(self) -> None:
        """A quick dealer scans the up card as it is turned, before the terminal asks for it."""
        at = self._at
        due = at.game.deal.up_card and at.rules.procedure.up_card in ("auto", "scan")
        if due and at.dealer_is_eager and at.round.sixth and not at.round.moves_left:
            await self._console.scan([at.round.sixth])

    async def _count_stub(self) -> None:
        at = self._at
        count = len(at.round.order) if at.retrofit else self.source.cards_left
        await at.pace.linger(pace.LOOK_AT_CARDS)
        if not await self._console.type_number(count):
            await at.terminal.command(CountStub(count=count))

    async def _enter_cards(self, place: str, count: int, scan: bool) -> None:
        at = self._at
        cards = at.round.hands.get(place, [])
        if count == 1 and self._is_the_sixth(place):
            cards = [at.round.sixth] if at.round.sixth else []
        elif count == 1 and not cards:
            await self._call_the_floor()
        elif count == 1:
            cards = [at.rng.choice(cards[:HAND])]
            at.round.cards_asked.append(place)
        elif at.retrofit and not len(set(cards)) == len(cards) == count:
            await self._call_the_floor()
            return
        elif not (at.retrofit or self._is_always_shown(place)):
            at.round.cards_asked += [place] * len(cards)
        if at.untidy and not scan:
            cards = [self._as_keyed(card) for card in cards]
        entered = await (self._console.scan if scan else self._console.key_in)(cards)
        if cards and not entered:
            await self._at.terminal.command(KeyCards(cards=tuple(cards)))

    def _is_the_sixth(self, place: str) -> bool:
        """Whether the one card that is asked for is the routine sixth, and not any of the hand."""
        state = self._at.terminal.state
        if place != DEALER or self._at.game.dealer_cards == HAND:
            return False
        graded = any(check.check == "sixth-card" for check in state.checks)
        return state.phase != "settling" or not (graded or self._at.game.deal.up_card)

    def _is_always_shown(self, place: str) -> bool:
        return self._at.rules.procedure.showdown in ("all", place)

    def _as_keyed(self, card: str) -> str:
        at = self._at
        if not at.chance(at.cast.dealer.miskeys):
            return card
        at.round.miskeyed = True
        near = (
            [rank + card[1] for rank in RANKS] if at.chance(0.5) else [card[0] + s for s in SUITS]
        )
        return at.rng.choice([other for other in near if other != card])


def _says_wait(state: DealerState) -> bool:
    return state.step.code == "wait"


def _asks(step: Step) -> tuple[str, str | None, int]:
    return step.code, step.place, step.cards


def _has_a_deck(state: DealerState) -> bool:
    return state.step.code not in ("load-deck", "wait")

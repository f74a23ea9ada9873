"""The players: they bet, decide, fidget and sometimes cheat, all by moving things on the felt."""

import asyncio

from upcard.game.settlement import largest_play
from upcard_sim.people.station import Station
from upcard_sim.plans import SMALLEST_BET_CENTS
from upcard_sim.truth import oracle
from upcard_sim.truth.rounds import known_to_the_oracle
from upcard_sim.world import habits, pace
from upcard_sim.world.felt import bet_spot, card_spot, seat_place
from upcard_sim.world.procedure import HAND

CHANGE_OF_MIND_CHANCE = 0.15
OVER_RAISE = 4

# These need their seat to stay in the round.
_MISTAKES_OF_A_PLAYER = ("capped-bet", "over-raise", "card-swap", "overpay")
_CHEATED_ON = {"late-bet": "ante", "pulled-bet": "ante", "late-play": "play"}


class Players:
    def __init__(self, station: Station) -> None:
        self._at = station
        station.felt.watch(lambda _: self.note_masking())

    def note_masking(self) -> None:
        """A presence sensor misses a late chip in the air, and a bare spot under a hand."""
        round_, felt = self._at.round, self._at.felt
        bet = _CHEATED_ON.get(round_.plan.mistake or "")
        if bet and round_.mistake_made and round_.reveal_pressed and not round_.rulings:
            spot = bet_spot(self._at.culprit(), bet)
            round_.masked |= felt.covered(spot) != bool(felt.chips(spot))

    async def place_bets(self) -> None:
        """Make the felt match the plan, whatever the last round left on it."""
        at, round_ = self._at, self._at.round
        round_.stakes = {
            seat: open_bets
            for seat, plan in sorted(round_.plan.seats.items())
            if (open_bets := self._on_open_spots(seat, plan.bets))
        }
        wanted = self._lawful_chips()
        if round_.plan.bets_on_closed_spots:
            wanted |= self._planned_chips()
        if round_.errs("missing-super-bonus") or self._is_still_untold():
            del wanted[bet_spot(at.culprit(), "super_bonus")]
        await self._arrange_chips(wanted)

    def reduce_play(self, seat: int) -> None:
        """What stands after that ruling. The chips are the dealer's to move."""
        at = self._at
        hand, stakes = at.round.hand(seat), at.round.stakes[seat]
        game, house = known_to_the_oracle(at.game)
        if game:
            stakes["play"] = oracle.play_that_stands(game, oracle.Seat(hand, stakes), house)
        else:
            stakes["play"] = largest_play(at.game, hand, stakes["ante"], stakes["play"])

    def take_back_fold(self, seat: int) -> None:
        """The hand is reinstated, so its Play stands and its cards return."""
        at, cards = self._at, card_spot(seat_place(seat))
        stakes = at.round.stakes[seat]
        stakes["play"] = at.felt.chips(bet_spot(seat, "play")) or stakes["ante"]
        if not at.felt.cards(cards):
            at.felt.put_cards(cards, at.round.hand(seat))

    def seize_a_moment(self) -> None:
        """An untidy player cheats whenever the dealer is busy with somebody else's packet."""
        at, round_ = self._at, self._at.round
        if round_.mistake_made or round_.plan.mistake not in ("late-bet", "pulled-bet"):
            return
        own, ante = seat_place(at.culprit()), bet_spot(at.culprit(), "ante")
        to_come = [move.place for move in round_.moves_left or ()]
        moments_left = 1 + (to_come.index(own) if own in to_come else len(to_come))
        if not at.chance(1 / moments_left):
            return
        if round_.errs("late-bet"):
            at.purses.put_down(ante, SMALLEST_BET_CENTS)
        elif round_.errs("pulled-bet"):
            round_.pulled[ante] = at.purses.pick_up(ante)

    def bides_time(self, seat: int) -> bool:
        """Whether the round's mistake needs this player to wait for the end of the deal."""
        mistake = self._at.round.plan.mistake
        return mistake == "card-swap" or (
            mistake in _MISTAKES_OF_A_PLAYER and seat == self._at.culprit()
        )

    async def tamper_with_bets(self) -> None:
        """Tidy people make these mistakes between the lock and the first packet."""
        at = self._at
        if at.round.errs("late-bet"):
            await at.set_chips(bet_spot(at.culprit(), "ante"), SMALLEST_BET_CENTS)
        elif at.round.errs("pulled-bet"):
            await at.reach_for_chips(ante := bet_spot(at.culprit(), "ante"))
            at.round.pulled[ante] = at.purses.pick_up(ante)
            await at.pace.linger(pace.LOOK_AT_CARDS)

    async def decide(self) -> None:
        """Everyone with an Ante plays or folds, in no particular order."""
        round_ = self._at.round
        if self._at.still_dealing:
            return
        await self._tamper_with_hands()
        waiting = [
            seat
            for seat, stakes in round_.stakes.items()
            if "ante" in stakes and seat not in round_.dead
        ]
        await asyncio.gather(*map(self._decide, waiting))
        if round_.errs("late-play"):
            await self._play_after_folding(self._at.culprit())

    async def play(self, seat: int, times: float = 1) -> None:
        round_ = self._at.round
        round_.decided.add(seat)
        round_.stakes[seat]["play"] = round(times * round_.stakes[seat]["ante"])
        await self._at.set_chips(bet_spot(seat, "play"), round_.stakes[seat]["play"])

    async def fold(self, seat: int) -> None:
        """The player pushes the cards in, and they are swept with the losing chips."""
        at = self._at
        at.round.decided.add(seat)
        at.round.stakes[seat].pop("play", None)
        at.sweeping += 1
        try:
            await at.set_chips(bet_spot(seat, "play"), 0)
            await at.pace.move(pace.THINK)
            for bet in filter(at.lost_by_fold, at.game.bets):
                await at.sweep(bet_spot(seat, bet))
        finally:
            at.sweeping -= 1
        await at.take_cards(card_spot(seat_place(seat)))

    async def play_early(self, only: int | None = None) -> None:
        """One player who already has a whole hand does not wait for the dealer's."""
        round_ = self._at.round
        for seat, stakes in round_.stakes.items():
            ready = len(round_.hand(seat)) == HAND and seat not in round_.decided
            if (
                ready
                and only in (None, seat)
                and "ante" in stakes
                and (times := self._chosen_play(seat))
            ):
                await self.play(seat, times)
                return

    async def fold_early(self, seat: int) -> None:
        """A player with a poor hand pushes it in, with its chips, while the deal goes on."""
        round_ = self._at.round
        undecided = "ante" in round_.stakes[seat] and seat not in round_.decided
        state = self._at.terminal.state
        stopped = state.holds or state.round.number != round_.number
        if undecided and not stopped and not self._chosen_play(seat):
            await self.fold(seat)

    async def _decide(self, seat: int) -> None:
        at = self._at
        await at.until_handled(card_spot(seat_place(seat)))
        if seat in at.round.decided:
            return
        await at.pace.move(pace.THINK)
        times = self._chosen_play(seat)
        if at.round.plan.noise and at.rng.random() < CHANGE_OF_MIND_CHANCE:
            await at.set_chips(bet_spot(seat, "play"), at.round.stakes[seat]["ante"])
            await at.pace.linger(pace.LOOK_AT_CARDS)
            await at.set_chips(bet_spot(seat, "play"), 0)
            await at.pace.linger(pace.LOOK_AT_CARDS)
        if times == OVER_RAISE:
            at.round.errs("over-raise")
        await (self.play(seat, times) if times else self.fold(seat))

    def _chosen_play(self, seat: int) -> float:
        plan, hand = self._at.round.plan, self._at.round.hand(seat)
        culprit = plan.mistake is not None and seat == self._at.culprit()
        if len(hand) < HAND - 1 or (culprit and plan.mistake == "late-play"):
            return 0
        if culprit and plan.mistake == "over-raise":
            return OVER_RAISE
        planned = plan.seats[seat].play
        times = self._judged_play(seat) if planned is None else planned
        stays = plan.mistake == "wrong-pay-order" or (
            culprit and plan.mistake in _MISTAKES_OF_A_PLAYER
        )
        return max(times, 1) if stays else times

    def _judged_play(self, seat: int) -> int:
        cards = self._at.round.hand(seat)
        hand = oracle.strength(cards)
        if hand >= (oracle.PAIR, 10):
            return largest_play(self._at.game, cards, 1, 3) if len(cards) == HAND else 1
        return 1 if hand >= (oracle.HIGH_CARD, oracle.ACE) else 0

    async def _tamper_with_hands(self) -> None:
        at = self._at
        if at.round.errs("capped-bet"):
            spot = bet_spot(at.culprit(), "ante")
            await at.set_chips(spot, at.felt.chips(spot) + SMALLEST_BET_CENTS)
        elif at.round.errs("card-swap"):
            other = at.rng.choice([seat for seat in at.round.stakes if seat != at.culprit()])
            await self._swap_cards(at.culprit(), other)

    async def _swap_cards(self, one: int, other: int) -> None:
        at = self._at
        await at.pace.linger(pace.LOOK_AT_CARDS)
        hands = at.round.hand(one), at.round.hand(other)
        cards = [at.rng.choice(hand) for hand in hands]
        for seat, hand, old, new in zip((one, other), hands, cards, cards[::-1], strict=True):
            hand[hand.index(old)] = new
            at.felt.exchange_card(card_spot(seat_place(seat)), old, new)

    async def _play_after_folding(self, seat: int) -> None:
        at = self._at
        if at.untidy:
            await at.spend(habits.REGRETTING)
        else:
            await at.pace.pause(2 * pace.RESTACK.longest_ms + pace.LOOK_AT_CARDS.longest_ms)
        await at.set_chips(bet_spot(seat, "play"), at.round.stakes[seat]["ante"])

    def _is_still_untold(self) -> bool:
        """LOCK was refused for something else, so nobody has noticed the missing Super Bonus."""
        at, notice = self._at, self._at.terminal.state.notice
        missing = at.round.plan.mistake == "missing-super-bonus" and at.round.mistake_made
        bare = missing and not at.felt.chips(bet_spot(at.culprit(), "super_bonus"))
        return bool(bare and notice and "needs a Super Bonus" not in notice)

    def _on_open_spots(self, seat: int, bets: dict[str, int]) -> dict[str, int]:
        closed = self._at.terminal.state.closed_spots
        if seat_place(seat) in closed or bet_spot(seat, "ante") in closed:
            return {}
        return {bet: cents for bet, cents in bets.items() if bet_spot(seat, bet) not in closed}

    def _lawful_chips(self) -> dict[str, int]:
        return {
            bet_spot(seat, bet): cents
            for seat, stakes in self._at.round.stakes.items()
            for bet, cents in stakes.items()
        }

    def _planned_chips(self) -> dict[str, int]:
        seats = self._at.round.plan.seats
        return {bet_spot(n, bet): cents for n in seats for bet, cents in seats[n].bets.items()}

    async def _arrange_chips(self, wanted: dict[str, int]) -> None:
        at = self._at
        spots = sorted({*at.felt.spots_with_chips(), *wanted})
        await asyncio.gather(*(at.set_chips(spot, wanted.get(spot, 0)) for spot in spots))

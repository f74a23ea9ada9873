"""The simulator's staff, with the habits that a floor in constant trouble calls for."""

import random
from collections.abc import Container, Mapping

from upcard.contract.commands import (
    Action,
    AfterLoss,
    ApprovePrize,
    CallFloor,
    EnterStake,
    NextRound,
    RejectPrize,
    Reply,
    Rule,
    ScanHand,
)
from upcard.contract.views import DealerState, PrizeView
from upcard.game.bets import Bet
from upcard.round.events.progressive import PrizePaid
from upcard_sim.campaigns.soak.ids import Won, won_by
from upcard_sim.people.dealer import Dealer
from upcard_sim.people.memory import Memory
from upcard_sim.people.players import Players
from upcard_sim.people.station import Station
from upcard_sim.people.supervisor import Supervisor, offered
from upcard_sim.people.terminal import ANSWER_S
from upcard_sim.rig.console import Console
from upcard_sim.rig.staff import MANAGER_1, Member
from upcard_sim.table import Table
from upcard_sim.truth.rounds import Round

# No checker looks at the stakes of a prize that is only closed as already paid.
_STAKE_ON_THE_SLIP = 1000
_WIN_REJECTED_CHANCE = 0.15


class WatchedDealer(Dealer):
    """`revealed` is the last round in which the dealer reached for REVEAL."""

    revealed: int | None = None

    async def reveal(self) -> bool:
        self.revealed = self._at.round.number
        return await super().reveal()

    async def pay(self) -> None:
        """Without card spots, nothing closes a round whose deck was replaced and not reloaded."""
        at, number = self._at, self._at.round.number
        await super().pay()
        if at.rules.card_spots or at.felt.spots_with_cards():
            return
        if not await at.terminal.shows_within(ANSWER_S, lambda state: state.step.code != "pay"):
            await at.terminal.until(lambda _: True, "the controller")
            if at.terminal.state.round.number == number:
                await at.terminal.command(NextRound())


class PatientSupervisor(Supervisor):
    """A prize that outlasts one of the `doubted_rounds` is rejected, and any other approved.

    `rejected_late` and `approved_late` are by round and seat. `cage` has the prizes that were paid.
    Some must-hit-by wins are refused, as when the player has gone.
    """

    def __init__(self, station: Station, console: Console, dealer: Dealer, players: Players):
        super().__init__(station, console, dealer, players)
        self.doubted_rounds: set[int] = set()
        self.rejected_late: set[tuple[int, int]] = set()
        self.approved_late: set[tuple[int, int]] = set()
        self.cage: Mapping[Won, PrizePaid] = {}
        self.seen_rejected: Container[Won] = ()
        self.refused_wins: set[Won] = set()

    async def approve(self, prize: PrizeView, approver: Member) -> None:
        """On a new slip, even if the round's number has been used before."""
        approval = ApprovePrize(prize=prize.id, slip=prize.id)
        await self._at.terminal.command(approval, approver.credential)

    async def end_a_prize_from_before(self, prize: PrizeView) -> None:
        """Its cards are gone. The cage and surveillance are asked only if the terminal says so."""
        await self.second_a_loss()
        paid = self.cage.get(won := won_by(prize.id, prize.seat))
        asked = "ask surveillance" in prize.text
        rejected = prize.in_doubt == "rejected" or (asked and won in self.seen_rejected)
        choice: AfterLoss | None = "pay-anyway" if prize.in_doubt else None
        needs_cards = prize.count_due or "If the cards are gone, reject it" in prize.text
        closable = prize.in_doubt == "may-be-paid" and paid and not needs_cards
        slip = f"{prize.id}-2"
        if prize.in_doubt == "paid" or closable:
            choice, slip = "already-paid", paid.slip if paid else slip
        elif prize.by_chip and not prize.verified_by and not rejected:
            await self._verify(prize)
            return
        elif rejected or not prize.verified_by or needs_cards:
            await self.command(RejectPrize(prize=prize.id, reason="The cards are gone"))
            return
        if prize.step == "stake":
            bet = Bet(prize.bet).staked_on
            await self.command(EnterStake(seat=prize.seat, bet=bet, cents=_STAKE_ON_THE_SLIP))
        elif prize.cents is not None:
            approval = ApprovePrize(prize=prize.id, slip=slip, after_loss=choice)
            await self._at.terminal.command(approval, MANAGER_1.credential)

    async def command(self, action: Action) -> Reply:
        """A ruling that a failing disk is holding up may yet take effect, so wait and see."""
        reply = await super().command(action)
        if reply.code == "no-reply":
            await self._at.terminal.until(lambda state: not state.fault, "the disk")
        return reply

    async def attend_prize(self) -> None:
        """A hand that is not the one on record, after a mistake that went unseen, wins nothing."""
        if await self.attend_wins():
            return
        state = self._at.terminal.state
        doubted = {each.seat for each in state.warnings if each.code == "prize-mismatch"}
        await self.end_old_prizes()
        for prize in () if self._at.retrofit else state.prizes:
            if prize.step == "verify" and prize.seat in doubted:
                await self.reject(prize)
                return
        ready = (prize for prize in self._at.terminal.state.prizes if prize.step != "await-pool")
        if all(prize.round == state.round.number for prize in ready):
            await super().attend_prize()

    async def end_old_prizes(self) -> None:
        """Those that were verified while the pool was away, and have their amount now."""
        terminal = self._at.terminal
        await self.second_a_loss()
        await self.attend_wins()
        for prize in terminal.state.prizes:
            is_old = prize.round < terminal.state.round.number
            if prize.in_doubt and not self._lies_on_the_felt(prize):
                await self.end_a_prize_from_before(prize)
            elif prize.step == "approve" and is_old and not prize.by_chip:
                await self._end_late(prize)

    async def _clear_up_doubt(self, prize: PrizeView) -> None:
        if self._lies_on_the_felt(prize):
            await super()._clear_up_doubt(prize)
        else:
            await self.end_a_prize_from_before(prize)

    def _lies_on_the_felt(self, prize: PrizeView) -> bool:
        """A pool that speaks late can put in doubt a round that is still being played."""
        is_live = prize.round == self._at.terminal.state.round.number
        return is_live and not prize.by_chip and prize.seat in self._at.round.stakes

    async def _verify(self, prize: PrizeView) -> None:
        """The mind is made up by the win's id, so that a repeated command changes nothing."""
        if prize.by_chip and random.Random(prize.id).random() < _WIN_REJECTED_CHANCE:
            self.refused_wins.add(won_by(prize.id, prize.seat))
            await self.command(RejectPrize(prize=prize.id, reason="The player has gone"))
        else:
            await super()._verify(prize)

    async def _end_late(self, prize: PrizeView) -> None:
        if prize.round in self.doubted_rounds:
            self.rejected_late.add((prize.round, prize.seat))
            await self.command(RejectPrize(prize=prize.id, reason="Seen on the video"))
        else:
            self.approved_late.add((prize.round, prize.seat))
            await self.approve(prize, MANAGER_1)
        await self._at.terminal.shows_within(ANSWER_S, lambda state: prize not in state.prizes)
        await self._dealer.follow_moves()


class SoakTable(Table):
    dealer: WatchedDealer
    supervisor: PatientSupervisor

    async def start_afresh(self) -> None:
        """The journal has stepped back, and the felt is cleared. Its old round is ended by hand."""
        at, terminal = self._at, self.terminal
        at.round, at.memory = Round(), Memory()
        for spot in self.felt.spots_with_cards():
            await at.take_cards(spot)
        for spot in self.felt.spots_with_chips():
            self.purses.pick_up(spot)
        await terminal.work_until(_is_ready_to_bet, self._end_the_old_round, "a loss to be ended")
        await self.dealer.clear_up()
        at.round, at.memory, self._held = Round(), Memory(), self.purses.holdings()
        terminal.results, terminal.verified, self._seen = None, {}, len(terminal.seen)

    async def accept_a_loss(self) -> None:
        """One that the pool brought to light after the last round."""
        if any(hold.code == "history-lost" for hold in self.terminal.state.holds):
            await self.supervisor.rule()
        await self.supervisor.second_a_loss()

    def forget_rounds(self, first: int) -> None:
        """Their numbers will be used again."""
        staff, slips = self.supervisor, self.purses.slips
        staff.doubted_rounds = {number for number in staff.doubted_rounds if number < first}
        for late in (staff.rejected_late, staff.approved_late):
            late -= {won for won in late if won[0] >= first}
        for won in [won for won in slips if won[0] >= first]:
            del slips[won]
        self.purses.wins = {win: cents for win, cents in self.purses.wins.items() if win[0] < first}
        self.dealer.revealed = min(self.dealer.revealed or 0, first - 1)

    async def _end_the_old_round(self) -> None:
        state, supervisor = self.terminal.state, self.supervisor
        await supervisor.second_a_loss()
        if hold := self.terminal.hold:
            ruling = "void" if "void" in hold.rulings else offered(hold)[0]
            await supervisor.command(Rule(hold=hold.id, ruling=ruling, reason="It stepped back"))
        elif state.prizes:
            await supervisor.end_a_prize_from_before(state.prizes[0])
        elif state.step.code == "pay":
            await supervisor.command(NextRound())
        elif state.phase == "closed":
            await supervisor.open_table()
        elif state.phase != "betting" and not await self._cancel_an_entry(state):
            await self.terminal.command(CallFloor(about="misdeal"))

    async def _cancel_an_entry(self, state: DealerState) -> bool:
        """A retrofit's dealer had picked a winner, whose cards are now gone."""
        if not (self._at.retrofit and state.phase == "settling" and state.step.place):
            return False
        cancel = ScanHand.model_validate({"place": state.step.place, "withdraw": True})
        return (await self.terminal.command(cancel)).ok

    def _hire_staff(self, console: Console) -> None:
        self.dealer = WatchedDealer(self._at, console, self.players, self.equipment.source)
        self.supervisor = PatientSupervisor(self._at, console, self.dealer, self.players)

    async def _bet_and_lock(self) -> None:
        # LOCK is rightly refused for as long as a sensor is unplugged.
        self.round.refusals.clear()
        await super()._bet_and_lock()


def _is_ready_to_bet(state: DealerState) -> bool:
    awaited = any(warning.rulings for warning in state.warnings)
    return state.phase == "betting" and not (state.holds or state.prizes or awaited)


def is_whole(state: DealerState) -> bool:
    """Every device is up, and the progressive is open."""
    joined = state.progressive is not None and state.progressive.open
    return joined and all(device.online for device in state.devices)

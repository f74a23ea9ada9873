"""The supervisor: opens the table, rules on holds, and takes a prize through its steps."""

from typing import cast

from upcard.contract.base import Ruling
from upcard.contract.commands import (
    Action,
    ApprovePrize,
    ChangeDecks,
    EnterStake,
    OpenTable,
    RejectPrize,
    Reply,
    Rule,
    ScanHand,
    VerifyPrize,
)
from upcard.contract.views import DealerState, DeviationView, PrizeView
from upcard.game.bets import Bet
from upcard_sim.people import moves
from upcard_sim.people.dealer import Dealer
from upcard_sim.people.players import Players
from upcard_sim.people.station import Station
from upcard_sim.people.terminal import ANSWER_S
from upcard_sim.rig.console import Console
from upcard_sim.rig.staff import Member
from upcard_sim.world import habits, pace
from upcard_sim.world.felt import DEALER, bet_spot

_ABOUT_THE_DECK = ("missing-card", "duplicate-card", "unshuffled-deck", "repeated-run")


def offered(hold: DeviationView) -> tuple[Ruling, ...]:
    return cast(tuple[Ruling, ...], hold.all_rulings or hold.rulings)


def _slip(prize: PrizeView) -> str:
    level = prize.id.rpartition(".")[2]
    return f"SIM-{prize.round}-{prize.seat}" + f"-{level}" * prize.by_chip


class Supervisor:
    def __init__(self, station: Station, console: Console, dealer: Dealer, players: Players):
        self._at = station
        self._console = console
        self._dealer = dealer
        self._players = players

    async def command(self, action: Action) -> Reply:
        """Any action at the terminal, with the supervisor's PIN."""
        return await self._at.terminal.command(action, self._at.crew["supervisor"].credential)

    async def open_table(self) -> None:
        if not await self._console.identify(self._at.crew["supervisor"]):
            await self.command(OpenTable())

    async def change_decks(self) -> None:
        """Both decks come out of the shuffler for good. The dealer loads new ones next."""
        source = self._dealer.source
        await self._at.terminal.until(lambda state: state.phase == "betting", "the round to close")
        await self._at.pace.pause(2 * pace.SHUFFLE_MS)
        await self.command(ChangeDecks())
        source.retire_all()
        while not source.is_empty and await source.take_stub(ANSWER_S):
            source.gather()

    async def rule(self, ruling: Ruling | None = None, reason: str = "Seen at the table") -> Reply:
        """Rule on the first hold: as asked, or as planned if that is offered, or by default."""
        at = self._at
        hold = (await at.terminal.until(lambda state: state.holds, "a hold")).holds[0]
        if await self._walk_over():
            hold = at.terminal.hold or hold
        ruling = ruling or self._choose(hold)
        while at.sweeping:
            await at.pace.pause(pace.REACH.shortest_ms)
        await at.pace.linger(pace.LOOK_AT_CARDS)
        reply = await self.command(Rule(hold=hold.id, ruling=ruling, reason=reason))
        if reply.ok or reply.code == "no-reply":
            await self._carry_out(hold, ruling)
            await self.second_a_loss()
        return reply

    async def second_a_loss(self) -> None:
        """A manager accepts a journal's loss, if one is waiting for its second person."""
        terminal = self._at.terminal
        for warning in terminal.state.warnings:
            if warning.rulings:
                ruling = Rule(hold=warning.id, ruling="resume", reason="The slips are checked")
                await terminal.command(ruling, self._at.crew["manager"].credential)

    async def rule_at_keypad(self) -> None:
        """ENTER and a badge or PIN give the first hold its default ruling, with no terminal."""
        hold = (await self._at.terminal.until(lambda state: state.holds, "a hold")).holds[0]
        await self._console.press("enter")
        await self._console.identify(self._at.crew["supervisor"])
        await self._carry_out(hold, offered(hold)[0])

    async def attend_prize(self) -> None:
        """Take the next step of the first prize that is not waiting for the pool."""
        at = self._at
        if await self.attend_wins():
            return
        prizes = [prize for prize in at.terminal.state.prizes if not prize.by_chip]
        ready = [prize for prize in prizes if prize.step != "await-pool" and not prize.count_due]
        if not ready:
            return
        prize = ready[0]
        await self._walk_over()
        await at.pace.linger(pace.LOOK_AT_CARDS)
        warnings = at.terminal.state.warnings
        doubted = any((each.code, each.seat) == ("prize-mismatch", prize.seat) for each in warnings)
        await self.second_a_loss()
        if prize.in_doubt and (prize.cents is not None or prize.in_doubt == "rejected"):
            await self._clear_up_doubt(prize)
        elif at.retrofit and doubted and prize.place:
            await self.command(ScanHand(place=prize.place, withdraw=True))
        elif at.round.plan.reject_prizes and prize.step != "stake":
            await self.reject(prize)
        elif prize.step == "stake":
            bet = Bet(prize.bet).staked_on
            cents = at.round.stakes[prize.seat][bet]
            await self.command(EnterStake(seat=prize.seat, bet=bet, cents=cents))
        elif prize.step == "verify":
            await self._verify(prize)
        else:
            await self.approve(prize, at.crew["manager" if prize.second_person else "supervisor"])

    async def attend_wins(self) -> bool:
        """Take each must-hit-by win, of any round, as far as it will go. False if there is none."""
        at, attended = self._at, False
        while win := next((each for each in at.terminal.state.prizes if each.by_chip), None):
            attended = True
            await self._walk_over()
            await at.pace.linger(pace.LOOK_AT_CARDS)
            await self.second_a_loss()
            if win.in_doubt:
                await self._clear_up_doubt(win)
            elif win.step == "verify":
                await self._verify(win)
            else:
                await self.approve(win, at.crew["manager" if win.second_person else "supervisor"])
            if not await at.terminal.shows_within(ANSWER_S, lambda state: win not in state.prizes):
                break
            moves.pay_wins(at)
        return attended

    async def approve(self, prize: PrizeView, approver: Member) -> None:
        approval = ApprovePrize(prize=prize.id, slip=_slip(prize))
        await self._at.terminal.command(approval, approver.credential)

    async def _clear_up_doubt(self, prize: PrizeView) -> None:
        """The cage knows whether it has paid a slip for this prize."""
        at, choice = self._at, "pay-anyway"
        if prize.in_doubt == "rejected":
            await self.command(RejectPrize(prize=prize.id, reason="It was rejected before"))
            return
        won = prize.round, prize.seat
        has_slip = (
            (*won, prize.level) in at.purses.wins if prize.by_chip else won in at.purses.slips
        )
        if prize.in_doubt == "paid" or has_slip:
            choice = "already-paid"
        elif prize.step == "verify":
            await self._verify(prize)
            return
        approval = {"prize": prize.id, "slip": _slip(prize), "after_loss": choice}
        await at.terminal.command(
            ApprovePrize.model_validate(approval), self._at.crew["manager"].credential
        )

    async def _verify(self, prize: PrizeView) -> None:
        round_ = self._at.round
        if prize.by_chip:
            await self.command(VerifyPrize(prize=prize.id))
            return
        cards = round_.hands[DEALER] if prize.place == DEALER else round_.hand(prize.seat)
        await self.command(VerifyPrize(prize=prize.id, cards=tuple(cards)))

    async def reject(self, prize: PrizeView, reason: str = "The hand was not as dealt") -> Reply:
        """The seat loses every award that was waiting on the prize, and earns nobody envy."""
        seats = self._at.terminal.state.round.seats
        payments = (payment for s in seats if s.seat == prize.seat for payment in s.payments)
        waiting = {payment.bet for payment in payments if payment.waiting}
        barred = self._at.round.barred
        barred[prize.seat] = barred.get(prize.seat, frozenset()) | waiting | {"envy"}
        return await self.command(RejectPrize(prize=prize.id, reason=reason))

    async def _walk_over(self) -> bool:
        """True if that took time. Once at a table, the supervisor stays for the round."""
        at, crowd = self._at, self._at.round.plan.crowd
        away = crowd and not at.round.supervisor_came and at.chance(crowd.supervisor_away)
        at.round.supervisor_came = True
        if away:
            await at.pace.pause(habits.supervisors_walk_ms(at.rng))
        return bool(away)

    def _choose(self, hold: DeviationView) -> Ruling:
        """The supervisor first asks what happened, and puts an innocent slip right."""
        round_ = self._at.round
        played = hold.seat in round_.stakes and "play" in round_.stakes[hold.seat]
        # A drink on the Play spot is no reason to undo a fold.
        no_play = not (hold.seat and self._at.felt.chips(bet_spot(hold.seat, "play")))
        planned = None if no_play and round_.plan.ruling == "reinstate-hand" else round_.plan.ruling
        repeated = any(given.startswith(f"{hold.code}:") for given in round_.rulings)
        wishes = (
            "reinstate-hand" if played else None,
            "resume" if round_.miskeyed and not repeated else None,
            planned if not repeated else None,
        )
        wished = (ruling for wish in wishes for ruling in offered(hold) if ruling == wish)
        return next(wished, offered(hold)[0])

    async def _carry_out(self, hold: DeviationView, ruling: Ruling) -> None:
        at = self._at
        await at.terminal.until(lambda _: True, "the controller")

        def is_lifted(state: DealerState) -> bool:
            # By its id: a restart on another clock dates the same hold anew.
            return all(each.id != hold.id for each in state.holds)

        if not await at.terminal.shows_within(ANSWER_S, is_lifted):
            return
        at.round.rulings.append(f"{hold.code}: {ruling}")
        if hold.code in (*_ABOUT_THE_DECK, "retired-deck"):
            await self._retire_deck(ruling)
        elif ruling == "kill-hand" and hold.seat in at.round.stakes:
            at.round.dead.add(hold.seat)
        elif ruling == "reinstate-hand" and hold.seat in at.round.stakes:
            self._players.take_back_fold(hold.seat)
        elif ruling == "reduce-play" and hold.seat in at.round.stakes:
            self._players.reduce_play(hold.seat)
        await self._dealer.follow_moves()

    async def _retire_deck(self, ruling: Ruling) -> None:
        self._dealer.source.retire()
        if ruling == "retire-deck" and self._at.terminal.state.phase == "betting":
            await self._dealer.source.take_stub(ANSWER_S)
            await self._dealer.load()

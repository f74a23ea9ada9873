"""One simulated table: the people, the felt and the devices around a real controller."""

import copy
import random
from collections.abc import Container

from upcard.contract.commands import NextRound, Rule
from upcard.contract.views import DealerState
from upcard.table.settings.file import TableSettings
from upcard_sim import plans
from upcard_sim.people.clutter import clutter
from upcard_sim.people.dealer import DEAL_STEPS, Dealer
from upcard_sim.people.fidgets import fidget
from upcard_sim.people.memory import Memory
from upcard_sim.people.players import Players
from upcard_sim.people.station import Station
from upcard_sim.people.supervisor import Supervisor, offered
from upcard_sim.people.terminal import ANSWER_S, Terminal
from upcard_sim.people.unheeding import play_unheeding
from upcard_sim.plans import RoundPlan, random_plan
from upcard_sim.rig.card_sources import DECK_FAULTS
from upcard_sim.rig.console import Console
from upcard_sim.rig.equipment import Equipment
from upcard_sim.runtime.services import Service
from upcard_sim.truth.rounds import Round, differences, known_to_the_oracle
from upcard_sim.world.habits import Crowd
from upcard_sim.world.misplacing import misplace
from upcard_sim.world.purses import Purses

MOST_REFUSALS = 5


class Table:
    """`play` deals a whole round. To tell one step by step, use `bet`, the people, and `finish`."""

    def __init__(
        self,
        settings: TableSettings,
        equipment: Equipment,
        terminal: Terminal,
        controller: Service,
        *,
        seed: str,
    ) -> None:
        self.settings = settings
        self.equipment = equipment
        self.felt = equipment.felt
        self.terminal = terminal
        self.controller = controller
        self._seed = seed
        self._plans = random.Random(f"{seed}/plans")
        self.purses = Purses(self.felt)
        self._held = self.purses.holdings()
        self._at = Station(settings.rules, self.felt, terminal, equipment.pace, self.purses)
        self.crew = self._at.crew
        self.players = Players(self._at)
        self._hire_staff(equipment.console)
        self._seen = 0
        self._oracle_rules = known_to_the_oracle(settings.rules.game)

    @property
    def id(self) -> str:
        return self.settings.id

    @property
    def round(self) -> Round:
        """The truth of the round now being played."""
        return self._at.round

    async def run(self) -> None:
        async with self._at.tasks as tasks:
            tasks.create_task(self.terminal.run())
            tasks.create_task(fidget(self._at, self.players))
            tasks.create_task(clutter(self._at))

    async def open(self) -> None:
        """Wait for every device, have a supervisor open the table, and sign the dealer in."""
        await self.terminal.until(_devices_are_up, "every device to come online")
        await self._void_an_old_round()
        await self.terminal.work_until(_is_staffed, self._follow_step, "the table to open")
        await self.terminal.work_until(
            _has_joined, self._accept_a_loss, "the table to join the pool"
        )

    def follow(self, settings: TableSettings) -> None:
        """The people learn rules that have changed."""
        self.settings, self._at.rules = settings, settings.rules
        self._oracle_rules = known_to_the_oracle(settings.rules.game)

    def random_plan(
        self, *, mistake: str | None = None, noise: bool = True, crowd: Crowd | None = None
    ) -> RoundPlan:
        return random_plan(
            self.settings.rules, self._plans, mistake=mistake, noise=noise, crowd=crowd
        )

    async def play(self, plan: RoundPlan | None = None) -> Round:
        """Play one round to its close, whatever holds and restarts come. Random if no plan."""
        self.round.plan = copy.deepcopy(plan) if plan else self.random_plan()
        if self.round.plan.mistake in DECK_FAULTS and not self.dealer.source.is_empty:
            await self.supervisor.change_decks()
        return await self.finish()

    async def bet(
        self, *, seat: int, play: int | None = None, hand: str = "", **bets: float
    ) -> None:
        """Put a seat's chips down, in whole units, and say what it will be dealt and then do."""
        self.round.plan.seats[seat] = plans.seat(play=play, hand=hand, **bets)
        await self.players.place_bets()

    async def finish(self) -> Round:
        """Play out the present round from wherever it stands, and start the record of the next."""
        round_ = self.round
        if round_.plan.unheeding:
            return await self._finish_unheeding()
        self._at.pace.quick = round_.plan.quick
        if round_.plan.noise:
            self.equipment.vary_lag(self._at.rng)
        await self.terminal.work_until(self._has_closed, self._follow_step, "the round to close")
        await self._record_the_close(round_)
        await self.dealer.clear_up()
        await self.supervisor.attend_wins()
        before, self._held = self._held, self.purses.holdings()
        round_.gained = {seat: self._held[seat] - before[seat] for seat in {*before, *self._held}}
        self._at.round, self._at.memory = Round(), Memory()
        return round_

    def misplace_sensor(self, spot: str, offset_mm: float) -> None:
        """From now on, the spot's presence sensor sits so far from the middle of its print."""
        misplace(self.felt, spot, offset_mm, random.Random(f"{self._seed}/{spot}"))

    def differences(self, round_: Round, *, but: Container[int | None] = ()) -> list[str]:
        """Empty if the controller's result is the felt's, at every seat `but` those given.

        Money is checked for shipped games.
        """
        only_progressive = self.settings.rules.progressive_only
        return differences(round_, *self._oracle_rules, but=but, only_progressive=only_progressive)

    async def _finish_unheeding(self) -> Round:
        """The terminal is read only for the record, once the round is over."""
        round_, terminal = self.round, self.terminal
        await play_unheeding(self._at, self.equipment.source, self.players)
        await terminal.shows_within(ANSWER_S, lambda state: state.phase == "betting")
        state = terminal.state
        round_.number = state.round.number - (state.phase == "betting")
        self._at.round, self._at.memory, self._held = Round(), Memory(), self.purses.holdings()
        return round_

    def _hire_staff(self, console: Console) -> None:
        self.dealer = Dealer(self._at, console, self.players, self.equipment.source)
        self.supervisor = Supervisor(self._at, console, self.dealer, self.players)

    async def _void_an_old_round(self) -> None:
        """A journal that was kept from an earlier run may be in a round whose cards are gone."""
        terminal = self.terminal

        async def rule() -> None:
            if hold := terminal.hold:
                ruling = "void" if "void" in hold.rulings else offered(hold)[0]
                reason = "The simulation was stopped."
                await self.supervisor.command(Rule(hold=hold.id, ruling=ruling, reason=reason))
            elif terminal.state.step.code == "prize":
                await self.supervisor.attend_prize()
            elif terminal.state.step.code == "pay":
                await self.supervisor.command(NextRound())

        await terminal.work_until(_is_between_rounds, rule, "an old round to be voided")

    async def _accept_a_loss(self) -> None:
        """A journal that has stepped back may find that out only as it joins."""
        if self.terminal.hold:
            await self.supervisor.rule()
        await self.supervisor.second_a_loss()

    def _has_closed(self, state: DealerState) -> bool:
        number = self.round.number
        return number is not None and state.round.number > number

    async def _follow_step(self) -> None:
        state, crowd = self.terminal.state, self.round.plan.crowd
        if crowd and crowd.brisk:
            self._at.pace.quick = state.step.code in ("lock", "pay")
        match state.step.code:
            case "open-table":
                await self.supervisor.open_table()
            case "sign-in":
                await self.dealer.sign_in()
            case "load-deck":
                await self.dealer.load()
            case "lock":
                await self._bet_and_lock()
            case "decisions" | "reveal":
                await self._decide_and_reveal(state)
            case "pay":
                await self.dealer.pay()
            case "prize":
                await self.supervisor.attend_prize()
            case "hold":
                await self.supervisor.rule()
            case code if code in DEAL_STEPS:
                await self.dealer.follow_deal_step(state)

    async def _bet_and_lock(self) -> None:
        if len(self.round.refusals) >= MOST_REFUSALS:
            raise self.terminal.stuck("LOCK to be accepted")
        await self.supervisor.attend_wins()
        await self.players.place_bets()
        await self.dealer.lock()

    async def _decide_and_reveal(self, state: DealerState) -> None:
        await self.dealer.follow_deal_step(state)
        if await self.dealer.hear_complaints():
            return
        await self.players.decide()
        await self.dealer.declare_blind_seats()
        # A quick dealer goes by the felt, and does not wait for the terminal to agree.
        sure = state.step.code == "reveal" or (self._at.dealer_is_eager and self.round.presses == 1)
        if sure and self.terminal.state.step.code in ("decisions", "reveal"):
            await self.dealer.reveal()

    async def _record_the_close(self, round_: Round) -> None:
        terminal, number = self.terminal, round_.number or 0
        await terminal.shows_within(terminal.patience_s, lambda _: terminal.recalled(number))
        seen, self._seen = terminal.seen[self._seen :], len(terminal.seen)
        round_.holds = [(each.code, phase) for each, phase in seen if each.level == "hold"]
        round_.held_before_reveal = any(phase != "settling" for _, phase in round_.holds)
        if terminal.results and terminal.results.number == number:
            round_.results = terminal.results
        round_.once_verified = {check for check, at in terminal.verified.items() if at == number}
        deviations = [deviation for deviation, _ in seen]
        if recalled := terminal.recalled(number):
            round_.shown = recalled.round
            round_.checks = {check.check: check.grade for check in recalled.checks}
            deviations += recalled.deviations
        round_.deviations = list({deviation.id: deviation for deviation in deviations}.values())


def _devices_are_up(state: DealerState) -> bool:
    return all(device.online for device in state.devices)


def _has_joined(state: DealerState) -> bool:
    awaited = any(warning.rulings for warning in state.warnings)
    return not awaited and (state.progressive is None or state.progressive.open)


def _is_between_rounds(state: DealerState) -> bool:
    return state.phase in ("closed", "betting") and not state.holds


def _is_staffed(state: DealerState) -> bool:
    return state.phase != "closed" and state.dealer is not None

"""Tells the rounds in words, from nothing but the MQTT messages that any display could read."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from typing import Protocol

from rich.console import Console
from rich.text import Text

from upcard.contract import topics
from upcard.contract.pool import Meter
from upcard.contract.views import DealerState, PrizeView, Recall, RecalledRound, TableInfo
from upcard.game.money import format_money
from upcard_drivers.mqtt.bus import Bus, Delivery
from upcard_sim.demo.phrases import Phrases

LABEL_WIDTH = 10
CATCH_UP_S = 5.0
# The pool hears of a void just after the round closes.
METER_LAG_S = 0.3


class Teller(Protocol):
    """Of one table's rounds."""

    def begin_round(self, number: int, staged: str) -> None: ...

    async def catch_up(self, number: int) -> None: ...

    def say(self, label: str, what: str, style: str = "cyan") -> None: ...


def print_labelled(
    console: Console, labels: Sequence[tuple[str, str]], what: str | Text | Sequence[Text]
) -> None:
    """Each label has its style and its column, and `what` is wrapped beside them."""
    text = Text(what) if isinstance(what, str) else what
    text = text if isinstance(text, Text) else Text("\n").join(text)
    margin = Text.assemble(*((f"{label} ".ljust(LABEL_WIDTH), style) for label, style in labels))
    for line in text.wrap(console, max(20, console.width - len(margin))):
        line.rstrip()
        console.print(margin + line)
        margin = Text(" " * len(margin))


class Narrator:
    def __init__(self, console: Console, table: str, pool: str, *, after_round: int = 0) -> None:
        self._console = console
        self._phrases = Phrases(plain_suits=not console.encoding.startswith("utf"))
        self._handlers: dict[str, Callable[[bytes], None]] = {
            topics.table_info(table): self._on_info,
            topics.dealer_state(table): self._on_state,
            topics.recall(table): self._on_recall,
            topics.meter(pool): self._on_meter,
        }
        self._told: set[object] = set()
        self._wins_told: set[tuple[int, str]] = set()
        self._round = 0
        self._held = False
        self._asking = False
        self._meter: Meter | None = None
        self._closed_round = after_round
        self._closed = asyncio.Event()

    async def run(self, bus: Bus) -> None:
        await bus.run(
            subscriptions=list(self._handlers),
            will=None,
            on_delivery=self._hear,
            on_link=lambda linked: None,
        )

    def begin_round(self, number: int, staged: str) -> None:
        """`staged` is what the simulator is about to do, which the controller is not told."""
        self._console.print()
        self._console.rule(Text(f"Round {number}", "bold"), align="left", style="dim")
        if staged:
            self.say("Staged", Text(staged, "italic"), "magenta")

    async def catch_up(self, number: int) -> None:
        """Wait until that round has been told to its close."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CATCH_UP_S):
                while self._closed_round < number:
                    self._closed.clear()
                    await self._closed.wait()
        await asyncio.sleep(METER_LAG_S)

    def say(self, label: str, what: str | Text | Sequence[Text], style: str = "cyan") -> None:
        print_labelled(self._console, [(label, style)], what)

    def _hear(self, delivery: Delivery) -> None:
        if delivery.payload and delivery.topic in self._handlers:
            self._handlers[delivery.topic](delivery.payload)

    def _on_info(self, payload: bytes) -> None:
        info = TableInfo.model_validate_json(payload)
        self._phrases.titles = {bet.name: bet.title for bet in info.bets}

    def _on_meter(self, payload: bytes) -> None:
        before, meter = self._meter, Meter.model_validate_json(payload)
        self._meter = meter
        if before is None:
            return
        if len(meter.levels) > 1:
            self._tell_levels(before, meter)
            return
        now, rise = format_money(meter.cents), meter.cents - before.cents
        if aside := sum(hit.cents for hit in meter.pending if hit not in before.pending):
            said = f"The pool sets {format_money(aside)} aside. Other tables play on for {now}."
        elif rise:
            said = f"{'Up' if rise > 0 else 'Down'} {format_money(abs(rise))} to {now}."
        else:
            return
        self.say("Meter", said, "yellow")

    def _tell_levels(self, before: Meter, meter: Meter) -> None:
        pending = [hit for level in before.levels for hit in level.pending]
        for level in meter.levels:
            if aside := sum(hit.cents for hit in level.pending if hit not in pending):
                said = f"The pool sets {format_money(aside)} aside from {level.title}."
                self.say("Meter", said, "yellow")
        if [each.cents for each in meter.levels] != [each.cents for each in before.levels]:
            self.say("Meter", self._phrases.levels(meter.levels), "yellow")

    def _on_state(self, payload: bytes) -> None:
        state = DealerState.model_validate_json(payload)
        if state.round.number <= self._closed_round:
            return
        if state.round.number != self._round:
            self._round, self._held, self._asking = state.round.number, False, False
        if state.notice and self._is_new(state.notice):
            self.say("Refused", state.notice, "yellow")
        if state.phase not in ("closed", "betting"):
            self._tell_the_deal(state)
        self._tell_doubt(state)
        self._tell_holds(state)
        if state.phase in ("deciding", "settling"):
            self._tell_the_play(state)
        else:
            self._tell_prizes(state.prizes)
        for move in state.moves:
            won = move.round, move.level
            if move.by_chip and move.do == "pay" and won not in self._wins_told:
                self._wins_told.add(won)
                self.say("Pay", self._phrases.paid_win(move))

    def _tell_the_deal(self, state: DealerState) -> None:
        seats = state.round.seats[::-1]
        if self._is_new("lock"):
            self.say("LOCK", [self._phrases.bets(seat) for seat in seats], "bold cyan")
            numbers = f"seat{'s' * (len(seats) > 1)} {', '.join(str(s.seat) for s in seats)}"
            self.say("Deal", f"To {numbers}, then the dealer. No hidden card is published.")

    def _tell_doubt(self, state: DealerState) -> None:
        """The routine sixth card is asked for by the same step, but is never any card of a hand."""
        step = state.step
        asking = step.cards == 1 and "any one" in step.text
        if asking and self._is_new("doubt"):
            said = "The sensors could not be sure whose cards are whose, so the results wait."
            self.say("Doubt", said, "bold yellow")
        if asking and self._is_new(("card", step.place)):
            self.say("Asked", step.text, "yellow")
        if self._asking and not asking and state.holds:
            self.say("", "The card is entered blind, and play stops.")
        elif self._asking and not asking and state.phase == "settling":
            self.say("", "The card is entered blind, and fits the deal. No supervisor is needed.")
        self._asking = asking

    def _tell_holds(self, state: DealerState) -> None:
        for hold in state.holds:
            if self._is_new(("hold", hold.id)):
                self._told.add(("deviation", hold.id))
                self.say("HOLD", Text(hold.message, "bold"), "bold red")
                rulings = hold.all_rulings or hold.rulings
                offered = ", or ".join(ruling.replace("-", " ") for ruling in rulings)
                self.say("", f"Players see only a pause. A supervisor must rule: {offered}.")
        if self._held and not state.holds:
            self.say("", "A ruling is given, and play goes on.")
        self._held = bool(state.holds)
        for warning in state.warnings:
            if self._is_new(("deviation", warning.id)):
                self.say("Warning", warning.message, "yellow")

    def _tell_the_play(self, state: DealerState) -> None:
        round_, phrases = state.round, self._phrases
        if round_.up_card and self._is_new("up card"):
            self.say("Up card", phrases.up_card(round_.up_card, state.checks))
        undecided = any(seat.decision == "undecided" for seat in round_.seats)
        if not undecided and (said := phrases.decisions(round_)) and self._is_new("decisions"):
            self.say("Decide", said)
        if round_.dealer and round_.dealer.cards and self._is_new("reveal"):
            self.say("REVEAL", Text("Dealer  ") + phrases.hand(round_.dealer), "bold cyan")
        if round_.unverified and state.phase == "settling":
            self._tell_the_reading(state)
        self._tell_prizes(state.prizes)
        results = round_.dealer or any(seat.payments for seat in round_.seats)
        if state.step.code == "pay" and results and self._is_new("pay"):
            lines = [line for seat in round_.seats for line in phrases.result(seat)]
            self.say("Pay", lines)

    def _tell_the_reading(self, state: DealerState) -> None:
        if self._is_new("reveal"):
            self.say(
                "REVEAL", "No device has read a card, so the dealer reads the hands.", "bold cyan"
            )
        if state.step.place and self._is_new(("entry", state.step.place)):
            self.say("Win", f"The dealer picks a seat. {state.step.text}", "yellow")

    def _tell_prizes(self, prizes: Sequence[PrizeView]) -> None:
        for prize in prizes:
            if self._is_new(prize.id):
                self.say("PRIZE", Text(f"Seat {prize.seat}: {prize.title}.", "bold"), "bold yellow")
            if prize.verified_by and self._is_new((prize.id, "verified")):
                match = "the dealer's entry" if prize.count_due else "the record"
                did = f"enters the cards blind, and they match {match}"
                did = "confirms the seat and its chip" if prize.by_chip else did
                self.say("", f"{prize.verified_by} {did}.")
            if self._is_new((prize.id, prize.step, prize.count_due)):
                self.say("Next", prize.text, "yellow")

    def _on_recall(self, payload: bytes) -> None:
        rounds = Recall.model_validate_json(payload).rounds
        if rounds and rounds[0].round.number > self._closed_round:
            self._tell_the_close(rounds[0])
            self._closed_round = rounds[0].round.number
            self._told.clear()
            self._closed.set()

    def _tell_the_close(self, closed: RecalledRound) -> None:
        for note in closed.deviations:
            if note.message not in self._told and self._is_new(("deviation", note.id)):
                self.say("Note", note.message, "yellow")
        for ruling in closed.rulings:
            back = " Every wager goes back." if ruling.ruling == "void" else ""
            self.say(
                "Ruling", f"{ruling.by} ruled: {ruling.ruling.replace('-', ' ')}.{back}", "red"
            )
        if closed.checks:
            self.say("Evidence", self._phrases.evidence(closed.checks))

    def _is_new(self, event: object) -> bool:
        new = event not in self._told
        self._told.add(event)
        return new

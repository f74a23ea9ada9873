"""Tells the rounds in words, from nothing but the MQTT messages that any display could read."""

from collections.abc import Callable, Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from upcard.contract import topics
from upcard.contract.pool import Meter
from upcard.contract.views import DealerState, HandView, Recall, RoundView, SeatView, TableInfo
from upcard.game.money import format_money
from upcard_drivers.bus import Bus, Delivery

LABEL_WIDTH = 9
_SUITS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}
_OUTCOMES = {
    "win": ("wins", "bold green"),
    "lose": ("loses", ""),
    "push": ("pushes", ""),
    "fold": ("folded", "dim"),
    "dealer_unqualified": ("wins", "bold green"),
    "side_bet_only": ("side bet", ""),
    "dead": ("dead hand", "red"),
}
_GRADES = {"verified": "green", "attested": "green", "mismatch": "bold red"}


class Narrator:
    def __init__(self, console: Console, table: str, pool: str) -> None:
        self._console = console
        self._handlers: dict[str, Callable[[bytes], None]] = {
            topics.table_info(table): self._on_info,
            topics.dealer_state(table): self._on_state,
            topics.recall(table): self._on_recall,
            topics.meter(pool): self._on_meter,
        }
        self._titles: dict[str, str] = {}
        self._told: set[object] = set()
        self._meter: Meter | None = None
        self._suits = _SUITS if console.encoding.startswith("utf") else {}
        self.closed_round = 0

    async def run(self, bus: Bus) -> None:
        await bus.run(
            subscriptions=list(self._handlers), will=None, on_delivery=self.hear, on_link=bool
        )

    def hear(self, delivery: Delivery) -> None:
        if delivery.payload and delivery.topic in self._handlers:
            self._handlers[delivery.topic](delivery.payload)

    def begin_round(self, number: int, aside: str) -> None:
        """`aside` is what the simulator is about to do, which the controller is not told."""
        self._told.clear()
        self._console.print()
        self._console.rule(Text(f"Round {number}", "bold"), align="left", style="dim")
        if aside:
            self._say("Staged", Text(aside, "italic"), "magenta")

    def _on_info(self, payload: bytes) -> None:
        self._titles = {bet.name: bet.title for bet in TableInfo.model_validate_json(payload).bets}

    def _on_meter(self, payload: bytes) -> None:
        before, meter = self._meter, Meter.model_validate_json(payload)
        self._meter = meter
        if before is None or meter.cents == before.cents:
            return
        now = format_money(meter.cents)
        if meter.cents > before.cents:
            self._say("Meter", f"Up {format_money(meter.cents - before.cents)} to {now}.", "yellow")
        elif meter.pending:
            aside = format_money(sum(hit.cents for hit in meter.pending))
            self._say("Meter", f"The pool sets {aside} aside and restarts at {now}.", "yellow")
        else:
            self._say(
                "Meter", f"Down {format_money(before.cents - meter.cents)} to {now}.", "yellow"
            )

    def _on_state(self, payload: bytes) -> None:
        state = DealerState.model_validate_json(payload)
        round_ = state.round
        in_play = state.phase in ("dealing", "deciding", "settling")
        if in_play and self._is_new("lock"):
            self._say("LOCK", Text("\n").join(map(self._bets, reversed(round_.seats))), "bold cyan")
        if state.step.code == "deal" and self._is_new("deal"):
            seats = ", ".join(str(seat.seat) for seat in reversed(round_.seats))
            self._say("Deal", f"To seats {seats}, then the dealer. No card is published.")
        self._tell_holds(state)
        if round_.up_card and not state.holds and self._is_new("up card"):
            self._say("Up card", self._cards([round_.up_card]))
        if state.step.code == "reveal" or state.phase == "settling":
            self._tell_decisions(round_)
        if round_.dealer and round_.dealer.cards and self._is_new("reveal"):
            self._say("REVEAL", Text("Dealer  ") + self._hand(round_.dealer), "bold cyan")
        for prize in state.prizes:
            if self._is_new((prize.id, prize.step)):
                self._say("PRIZE", Text(prize.text, "bold"), "bold yellow")
        if state.step.code == "pay" and self._is_new("pay"):
            self._say("Pay", self._results(round_))

    def _tell_holds(self, state: DealerState) -> None:
        for hold in state.holds:
            if self._is_new(("hold", hold.id)):
                self._say("HOLD", Text(hold.message, "bold"), "bold red")
                offered = " or ".join(ruling.replace("-", " ") for ruling in hold.rulings)
                self._say("", f"Players see only that play is paused. A supervisor may {offered}.")
        for warning in state.warnings:
            if self._is_new(("warning", warning.id)):
                self._say("Warning", warning.message, "yellow")

    def _tell_decisions(self, round_: RoundView) -> None:
        decided = [seat for seat in reversed(round_.seats) if seat.decision in ("play", "fold")]
        if decided and self._is_new("decisions"):
            said = ", ".join(f"seat {seat.seat} {seat.decision}s" for seat in decided)
            self._say("Decide", f"{said.capitalize()}.")

    def _on_recall(self, payload: bytes) -> None:
        rounds = Recall.model_validate_json(payload).rounds
        if not rounds or rounds[0].round.number <= self.closed_round:
            return
        closed = rounds[0]
        self.closed_round = closed.round.number
        for ruling in closed.rulings:
            back = " Every wager goes back." if ruling.ruling == "void" else ""
            self._say(
                "Ruling", f"{ruling.by} rules: {ruling.ruling.replace('-', ' ')}.{back}", "red"
            )
        by_grade: dict[str, list[str]] = {}
        for check in closed.checks:
            by_grade.setdefault(check.grade, []).append(check.check.replace("-", " "))
        lines = [
            Text.assemble((grade, _GRADES.get(grade, "dim")), f": {', '.join(checks)}")
            for grade, checks in by_grade.items()
        ]
        if lines:
            self._say("Evidence", Text("\n").join(lines))

    def _is_new(self, event: object) -> bool:
        new = event not in self._told
        self._told.add(event)
        return new

    def _say(self, label: str, what: str | Text | Table, style: str = "cyan") -> None:
        line = Table.grid(padding=(0, 1))
        line.add_column(width=LABEL_WIDTH, no_wrap=True)
        line.add_column()
        line.add_row(Text(label, style), Text(what) if isinstance(what, str) else what)
        self._console.print(line)

    def _title(self, bet: str) -> str:
        return self._titles.get(bet) or bet.replace("_", " ").title()

    def _bets(self, seat: SeatView) -> Text:
        bets = (
            self._title(bet.bet) + ("" if bet.cents is None else f" {format_money(bet.cents)}")
            for bet in seat.bets
        )
        return Text(f"Seat {seat.seat}  {', '.join(bets)}")

    def _cards(self, cards: Iterable[str], best: Iterable[str] | None = None) -> Text:
        def face(card: str) -> Text:
            style = "red" if card[1] in "dh" else ""
            style += " bold" if best is None or card in best else " dim"
            return Text(card[0].replace("T", "10") + self._suits.get(card[1], card[1]), style)

        return Text(" ").join(map(face, cards))

    def _hand(self, hand: HandView) -> Text:
        cards = [*hand.best, *(card for card in hand.cards if card not in hand.best)]
        note = ", does not qualify" if hand.qualifies is False else ""
        return self._cards(cards, hand.best) + Text(f"  {hand.title}{note}")

    def _results(self, round_: RoundView) -> Table:
        results = Table.grid(padding=(0, 2))
        for seat in round_.seats:
            word, style = _OUTCOMES.get(seat.outcome or "", ("", ""))
            lines = [self._hand(seat.hand)] if seat.hand else []
            lines += self._payments(seat)
            results.add_row(f"Seat {seat.seat}", Text(word, style), Text("\n").join(lines))
        return results

    def _payments(self, seat: SeatView) -> list[Text]:
        lines = []
        for payment in seat.payments:
            if payment.result == "win":
                money = "" if payment.net is None else f"+{format_money(payment.net)}"
                pays = "" if payment.bet == "envy" and money else payment.pays
                said = "  ".join(
                    filter(None, (f"{self._title(payment.bet)} pays {pays}".strip(), money))
                )
                lines.append(Text(said, "green"))
        for result, verb in (("push", "Push"), ("lose", "Take")):
            if bets := [self._title(each.bet) for each in seat.payments if each.result == result]:
                lines.append(Text(f"{verb} {', '.join(bets)}", "dim"))
        return lines

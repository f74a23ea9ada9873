"""Tells one of several tables: a line for each round as it closes, and for what was unusual."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from upcard.contract.views import RecalledRound
from upcard.game.money import format_money
from upcard.game.wording import listed
from upcard_sim.demo.narration import print_labelled
from upcard_sim.people.terminal import Terminal


class Bulletins:
    def __init__(self, console: Console, terminal: Terminal) -> None:
        self._console, self._terminal = console, terminal
        self._staged = ""

    def begin_round(self, number: int, staged: str) -> None:
        """It is told with the round, so that other tables' lines do not come between."""
        self._staged = staged

    async def catch_up(self, number: int) -> None:
        if (closed := self._terminal.recalled(number)) is None:
            return
        self._print(self._terminal.table, f"Round {number}", Text(_outcome(closed)), "bold")
        if self._staged:
            self._print("", "Staged", Text(self._staged, "italic"), "magenta")
        for label, what, style in _unusual(closed):
            self._print("", label, Text(what), style)

    def say(self, label: str, what: str, style: str = "cyan") -> None:
        self._print(self._terminal.table, label, what, style)

    def _print(self, table: str, label: str, what: str | Text, style: str) -> None:
        print_labelled(self._console, [(table, "cyan"), (label, style)], what)


def _outcome(closed: RecalledRound) -> str:
    round_ = closed.round
    if round_.void:
        return "Void. Every wager goes back."
    seats = round_.seats[::-1]
    said = f"{len(seats)} seat{'s' * (len(seats) != 1)}."
    if round_.dealer is None:
        return f"{said} The dealer reads the hands."
    won = [str(seat.seat) for seat in seats if seat.outcome in ("win", "dealer_unqualified")]
    winners = f"Seats {listed(won)} win." if won[1:] else f"Seat {won[0]} wins." if won else ""
    return f"{said} Dealer: {round_.dealer.title}. {winners or 'Nobody beats it.'}"


def _unusual(closed: RecalledRound) -> Iterator[tuple[str, str, str]]:
    for each in closed.deviations:
        held = each.level == "hold"
        yield "HOLD" if held else "Note", each.message, "bold red" if held else "yellow"
    for ruling in closed.rulings:
        yield "Ruling", f"{ruling.by} ruled: {ruling.ruling.replace('-', ' ')}.", "red"
    for step in closed.prizes:
        if step.step == "paid":
            paid = f"Seat {step.seat}: {step.title}, {format_money(step.cents or 0)}."
            yield "PRIZE", paid, "bold yellow"

"""What `upcard check` prints about a sound file."""

from collections.abc import Iterable, Mapping

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from upcard.cli.edges import Edge
from upcard.game.bets import Bet
from upcard.game.currencies import format_in, restated
from upcard.game.wording import bet_title
from upcard.odds.asking import asking
from upcard.odds.long_run import LongRun
from upcard.odds.long_run_words import basis, level_rows, return_rows
from upcard.pool.settings.file import PoolSettings
from upcard.round.rules import Rules
from upcard.table.settings.coverage import findings
from upcard.table.settings.file import TableSettings
from upcard_config.problems import printable

_STYLES = {"catches": "green", "cannot see": "red", "not possible": "dim"}


def show_table(console: Console, settings: TableSettings) -> None:
    rules, mqtt = settings.rules, settings.mqtt
    facts = {
        "Table": f"{settings.id}, {rules.rig.seats}-seat, {settings.currency}",
        "Bets": ", ".join(_with_limits(settings, bet) for bet in rules.offered),
        "Devices": ", ".join(f"{name} ({each.driver})" for name, each in settings.devices.items()),
        "Broker": f"{mqtt.host}, port {mqtt.port}" if mqtt else "none",
        "Pool": rules.pool or "none",
        "Journal": str(settings.journal_path),
    }
    if settings.office:
        ruling = f"edition {settings.edition.number}" if settings.edition else "this file alone"
        facts |= {"Office": settings.office.url, "Ruled by": ruling}
    show_facts(console, f"{settings.name}: {rules.game.title}", facts)


def _with_limits(settings: TableSettings, bet: Bet) -> str:
    title, limit = bet_title(bet), settings.rules.limits.get(bet)
    if limit is None:
        return title
    least, most = (format_in(each, settings.currency) for each in (limit.minimum, limit.maximum))
    return f"{title} ({least} to {most})"


def show_pool(console: Console, settings: PoolSettings) -> None:
    in_words = settings.terms.in_words(settings.currency)
    terms = {term.capitalize(): words for term, words in in_words.items()}
    facts = {"Pool": f"{settings.id}, {settings.currency}", "Ledger": str(settings.ledger)}
    show_facts(console, settings.name, facts | terms)


def show_facts(console: Console, title: str, facts: Mapping[str, str]) -> None:
    _show_grid(console, title, [(label, printable(fact)) for label, fact in facts.items()])


def show_edges(console: Console, edges: Iterable[Edge], currency: str = "") -> None:
    rows = [
        (
            restated(edge.title, currency),
            Text(f"{float(edge.share):8.3%}", "red" if edge.share < 0 else ""),
        )
        for edge in edges
    ]
    _show_grid(console, "House edge", rows)


def show_long_run(console: Console, title: str, run: LongRun, pace: int, currency: str) -> None:
    heads, *levels = level_rows(run, pace, currency)
    rows: list[tuple[str | Text, ...]] = [tuple(Text(head, "dim") for head in heads)]
    rows += (tuple(map(printable, level)) for level in levels)
    _show_grid(console, title, rows, figures=True)
    _show_grid(console, "Share of stakes, in the long run", return_rows(run), figures=True)
    console.print(Padding(basis(run, pace), (0, 0, 1, 2), expand=False))


def show_asking(console: Console, rules: Rules) -> None:
    title = "How often a stake is asked for"
    if rules.rig.deals is None and not rules.shows_every_hand:
        never = "Never: the dealer settles all but the progressive, unless every hand is shown."
        _show_grid(console, title, [(never,)])
        return
    if not rules.unread:
        _show_grid(console, title, [("Never: every stake is read.",)])
        return
    chances = asking(rules)
    rows = [
        ("A seat with every bet", _one_in(chances.hand, "hand")),
        ("A full table of them", _one_in(chances.round, "round")),
    ]
    _show_grid(console, title, rows)


def _one_in(chance: float, what: str) -> str:
    """To two figures, as it is an estimate."""
    if chance >= 0.1:
        return f"about {chance:.0%} of {what}s"
    return f"about 1 {what} in {float(f'{1 / chance:.2g}'):,.0f}" if chance > 1e-12 else "never"


def show_coverage(console: Console, rules: Rules) -> None:
    rows = [
        (name, Text(verdict, _STYLES.get(verdict, "yellow")), reason)
        for name, (verdict, reason) in findings(rules).items()
    ]
    _show_grid(console, "What these devices can and cannot catch", rows)


def show_warnings(console: Console, warnings: Iterable[str]) -> None:
    for warning in warnings:
        console.print(Text.assemble(("Warning: ", "yellow"), printable(warning)), soft_wrap=True)


def _show_grid(
    console: Console, title: str, rows: Iterable[tuple[str | Text, ...]], *, figures: bool = False
) -> None:
    grid = Table.grid(padding=(0, 2))
    for row in rows:
        grid.add_row(*(Text(cell) if isinstance(cell, str) else cell for cell in row))
    for column in grid.columns[:-1]:
        column.no_wrap = not figures
    for column in grid.columns[1:] if figures else ():
        column.justify, column.overflow = "right", "fold"
    grid.columns[-1].overflow = "fold"
    console.print(Text(printable(title), "bold"))
    console.print(Padding(grid, (0, 0, 0, 2), expand=False))
    console.line()

from pathlib import Path

import click
from pydantic import ValidationError
from rich.console import Console

from upcard.audit.output.document import printable
from upcard.cli import two_people
from upcard.cli.pool import vet_terms, warnings_in_force
from upcard.contract.base import Refused
from upcard.contract.pool import MeterHit
from upcard.game.currencies import restated
from upcard.game.money import format_money, parse_money
from upcard.game.wording import listed
from upcard.pool.book.entries import (
    MAX_ADJUSTMENT_CENTS,
    Adjust,
    Amendment,
    ClearAlarms,
    GiveUp,
    SetTerms,
    SettlePrize,
)
from upcard.pool.book.foretelling import foretold
from upcard.pool.book.state import PoolState
from upcard.pool.book.terms import Terms
from upcard.pool.ledger.home import has_ledger, require_witnessed, writer_of
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.ledger.sheet import meter_sheet, showing
from upcard.pool.service.proposals import Proposal, need_pool, propose
from upcard.pool.settings.file import PoolSettings, load_pool
from upcard_config.errors import UserError
from upcard_config.problems import clip


@click.command("meter")
@click.argument("path", metavar="POOL.toml", type=click.Path(path_type=Path))
@click.option("--adjust", metavar="AMOUNT", help="Add to the meter, or take off: 250 or -250.")
@click.option("--adjust-reserve", metavar="AMOUNT", help="The same for the reserve.")
@click.option("--level", metavar="NAME", help="The level to adjust, in a pool that has several.")
@click.option("--apply", is_flag=True, help="Put the file's levels, rates and paytable in force.")
@click.option("--retire-to", metavar="NAME", help="The level that takes a removed level's money.")
@click.option("--clear-alarms", is_flag=True, help="Record that the alarms were looked into.")
@click.option("--paid", metavar="PRIZE", help="Record as paid a prize that its table has lost.")
@click.option("--release", metavar="PRIZE", help="Or return that prize to the meter.")
@click.option("--give-up", metavar="REQUEST", help="Refuse one that waits for a lost archive.")
@two_people.reason
def command(
    path: Path,
    adjust: str | None,
    adjust_reserve: str | None,
    level: str | None,
    apply: bool,
    retire_to: str | None,
    clear_alarms: bool,
    paid: str | None,
    release: str | None,
    give_up: str | None,
    reason: str | None,
) -> None:
    """Show a pool's accounts, or change them.

    A change needs the pool running, and two people: a manager, and a supervisor or another
    manager. Each gives a staff id and PIN, or scans a badge.
    """
    chosen = (
        apply
        + clear_alarms
        + sum(each is not None for each in (adjust, adjust_reserve, paid, release, give_up))
    )
    if chosen > 1:
        raise click.UsageError("Make one change at a time.")
    if reason is not None and not chosen:
        raise click.UsageError("--reason goes with a change, such as --adjust.")
    if level is not None and adjust is None and adjust_reserve is None:
        raise click.UsageError("--level goes with --adjust or --adjust-reserve.")
    if retire_to is not None and not apply:
        raise click.UsageError("--retire-to goes with --apply.")
    settings = load_pool(path)
    if not has_ledger(settings):
        raise UserError(
            f"{settings.ledger}: there is no ledger. Check the settings, or see `upcard pool -h`."
        )
    if not chosen:
        with LedgerReader(settings.ledger) as ledger:
            Console(highlight=False, markup=False).print(meter_sheet(settings, ledger))
            for warning in warnings_in_force(settings, ledger.state().terms):
                click.echo(f"Warning: {printable(warning)}", err=True)
        if settings.database:
            click.echo(f"Active pool: {printable(writer_of(settings.database) or 'none')}.")
        require_witnessed(settings.ledger, settings.ledger_path)
    elif (amount := adjust_reserve if adjust is None else adjust) is not None:
        cents, named = _signed_cents(amount), _to_adjust(_state(settings).terms, level)
        change = Adjust(account="reserve" if adjust is None else "meter", cents=cents, level=named)
        _make(settings, change, reason)
    elif apply:
        heir = _heir(_state(settings).terms, settings.terms, retire_to)
        _make(settings, SetTerms(terms=settings.terms, heir=heir), reason)
    elif give_up is not None:
        _make(settings, _given_up(give_up), reason)
    elif not clear_alarms:
        prize = _settlement(_state(settings), paid or release or "", paid=paid is not None)
        _make(settings, prize, reason)
    else:
        alarms = _state(settings).alarms
        _make(settings, ClearAlarms(through=alarms[-1].seq if alarms else 0), reason)


def _make(settings: PoolSettings, change: Amendment, reason: str | None) -> None:
    try:
        lines = foretold(_state(settings), change)
    except Refused as refused:
        raise _unchanged(settings, refused.message) from None
    if not lines:
        raise UserError("There is nothing to change.")
    click.echo("\n".join(map(printable, lines)))
    if isinstance(change, SetTerms):
        vet_terms(settings)
    need_pool(settings.socket_path)
    receipt = propose(settings.socket_path, Proposal(change=change, **dict(two_people.ask(reason))))
    if receipt.entry is None:
        raise _unchanged(settings, receipt.message)
    click.echo(f"Recorded as entry {receipt.entry:,}. {printable(showing(_state(settings)))}")


def _unchanged(settings: PoolSettings, why: str) -> UserError:
    return UserError(f"Nothing was changed. {printable(restated(why, settings.currency))}")


def _to_adjust(terms: Terms, typed: str | None) -> str | None:
    if typed is None and terms.lower:
        raise UserError(f"Say which level, with --level: {_names(terms)}.")
    return None if typed is None else _level(terms, typed)


def _heir(old: Terms, new: Terms, typed: str | None) -> str | None:
    retiring = [level.name for level in old.levels_not_in(new)]
    if retiring and typed is None:
        raise UserError(
            f"The file no longer has {listed(retiring)}, whose money is the players'. Say which "
            f"level takes it, with --retire-to: {_names(new)}."
        )
    if typed is not None and not retiring:
        raise UserError("No level retires. Take its section out of the file first.")
    return None if typed is None else _level(new, typed)


def _level(terms: Terms, typed: str) -> str:
    if (name := typed.strip().lower()) not in (level.name for level in terms.levels):
        raise UserError(f'There is no level "{clip(typed)}". The levels are {_names(terms)}.')
    return name


def _names(terms: Terms) -> str:
    return ", ".join(level.name for level in terms.levels)


def _set_aside(state: PoolState, prize_id: str) -> MeterHit:
    for hit in state.pending():
        if hit.id == prize_id.strip():
            return hit
    raise UserError(
        f'No prize "{clip(prize_id)}" is set aside. `upcard meter` lists those that are.'
    )


def _settlement(state: PoolState, prize_id: str, *, paid: bool) -> SettlePrize:
    table, claim, seat = _set_aside(state, prize_id).id.split("/")
    return SettlePrize(table=table, claim=claim, seat=int(seat), paid=paid)


def _given_up(typed: str) -> GiveUp:
    table, _, request = typed.strip().partition("/")
    try:
        return GiveUp(table=table, request=request)
    except ValidationError:
        raise UserError("Write TABLE/REQUEST, as the alarm `archive-away` gives it.") from None


def _state(settings: PoolSettings) -> PoolState:
    with LedgerReader(settings.ledger) as ledger:
        return ledger.state()


def _signed_cents(typed: str) -> int:
    text = typed.strip().replace("−", "-")
    try:
        cents = parse_money(text[1:] if text.startswith(("+", "-")) else text)
    except ValueError as error:
        raise UserError(f"The adjustment: {error}.") from None
    if not 0 < cents <= MAX_ADJUSTMENT_CENTS:
        raise UserError(f"An adjustment is from 0.01 to {format_money(MAX_ADJUSTMENT_CENTS)}.")
    return -cents if text.startswith("-") else cents

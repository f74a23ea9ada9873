"""Plays a scenario in virtual time, and says where the controller did not do as expected."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from upcard.game.library import load_game, shipped_games
from upcard.game.money import format_money
from upcard.pool.ledger.reader import LedgerReader
from upcard_config.errors import UserError
from upcard_config.problems import SettingsError, clip, nearest, printable
from upcard_config.reader import SettingsFile
from upcard_sim.campaigns.scenario.checks import objections
from upcard_sim.campaigns.scenario.faults import Strike
from upcard_sim.campaigns.scenario.file import (
    LONGEST_FAULT_S,
    SHIPPED,
    Expect,
    Scenario,
    ScriptedRound,
    shipped_scenarios,
)
from upcard_sim.floor import Floor, virtual_floor
from upcard_sim.rig.shipped import FASTEST_PACE
from upcard_sim.table import Table
from upcard_sim.truth.catches import can_mislead
from upcard_sim.truth.levels import Levels
from upcard_sim.truth.rounds import Round, amount


@dataclass(frozen=True)
class Script:
    """`game` is the shipped game's name, or the absolute path of the scenario's own."""

    file: SettingsFile
    scenario: Scenario
    game: str


@dataclass(frozen=True)
class Played:
    round: Round
    surprises: list[str]


def read_script(name_or_path: str) -> Script:
    """A file of that name wins over a shipped scenario."""
    path = Path(name_or_path)
    if name_or_path in shipped_scenarios() and not path.is_file():
        path = SHIPPED / f"{name_or_path}.toml"
    elif (near := nearest(name_or_path, shipped_scenarios())) and not path.exists():
        typed = printable(clip(name_or_path))
        raise UserError(f'There is no file or shipped scenario "{typed}". Did you mean {near}?')
    file = SettingsFile(path)
    if (scenario := file.validate(Scenario)) is None or not file.sound:
        raise file.error()
    game = scenario.game.strip()
    try:
        load_game(game, file.folder)
    except UserError as error:
        file.complain(("game",), str(error))
        raise file.error() from None
    return Script(file, scenario, game if game in shipped_games() else str(file.folder / game))


async def play_script(
    script: Script,
    folder: Path,
    *,
    on_table: Callable[[Floor, Table], None] = lambda floor, table: None,
    on_round: Callable[[int, ScriptedRound], None] = lambda number, scripted: None,
    on_played: Callable[[Played], None] = lambda played: None,
) -> list[Played]:
    scenario = script.scenario
    async with virtual_floor(folder, seed=scenario.seed, keep_log=False) as floor:
        table = await _set_up(script, floor)
        on_table(floor, table)
        results = []
        for number, scripted in enumerate(scenario.round, 1):
            on_round(number, scripted)
            round_, struck = await _play(scripted, floor, table)
            surprises = [*_surprises(scripted.expect, round_), *_wrong_results(round_, table)]
            surprises += _wrong_wins(scripted.expect, round_, table)
            if not struck:
                surprises.append("The round never reached the phase of one of its faults.")
            if table.settings.rules.pool and number == len(scenario.round):
                surprises += _wrong_levels(floor)
            results.append(Played(round_, surprises))
            on_played(results[-1])
        return results


async def _set_up(script: Script, floor: Floor) -> Table:
    scenario, file = script.scenario, script.file
    seats = (seat for round_ in scenario.round for _, seat in round_.seats())
    if any(seat.progressive for seat in seats) and load_game(script.game).progressive:
        await _add_pool(script, floor)
    elif scenario.levels:
        file.complain(("levels",), "nobody makes a progressive bet. Add one, or remove this.")
    # Times that the scenario sets, and the lengths of its faults, are those of a real table.
    timed = "timing" in scenario.settings or any(round_.faults for round_ in scenario.round)
    try:
        table = await floor.add_table(
            game=script.game,
            rig=scenario.rig,
            seats=scenario.seats,
            pace=1 if timed else FASTEST_PACE[scenario.rig],
            settings=scenario.settings,
        )
    except SettingsError as error:
        for problem in error.problems:
            file.complain(("settings", *problem.key), problem.message)
        raise file.error() from None
    file.complain_of(objections(scenario, table.settings))
    file.raise_problems()
    table.terminal.patience_s += LONGEST_FAULT_S
    return table


async def _add_pool(script: Script, floor: Floor) -> None:
    levels = {name.strip().lower(): terms for name, terms in script.scenario.levels.items()}
    try:
        await floor.add_pool(script.game, {"levels": levels} if levels else {})
    except SettingsError as error:
        for problem in error.problems:
            key = problem.key if problem.key[:1] == ("levels",) else ("levels",)
            script.file.complain(key, problem.message)
        raise script.file.error() from None


async def _play(scripted: ScriptedRound, floor: Floor, table: Table) -> tuple[Round, bool]:
    """The round, and whether every fault struck. Each is mended before the next round."""
    strikes = [Strike(fault, floor, table) for fault in scripted.faults]
    round_ = await table.play(scripted.plan())
    return round_, all([await strike.end() for strike in strikes])


def _surprises(expect: Expect, round_: Round) -> Iterator[str]:
    if round_.plan.mistake and not round_.mistake_made:
        yield f"The round gave no chance to make the mistake {round_.plan.mistake}."
    if set(round_.codes) != set(expect.deviations):
        expected, raised = (
            ", ".join(codes) or "none" for codes in (expect.deviations, round_.codes)
        )
        yield f"Expected the deviations: {expected}. Raised: {raised}."
    if expect.message and not any(expect.message.lower() in said.lower() for said in round_.alarms):
        yield f'Expected a message with "{expect.message}".'
    if expect.void not in (None, round_.void):
        yield f"Expected the round {'to be' if expect.void else 'not to be'} void."
    for check, grade in expect.checks.items():
        if (given := round_.checks.get(check, "not graded")) != grade:
            yield f"Expected the {check} check to be {grade}. It is {given}."
    for seat, cents in expect.net.items():
        if (net := _net(round_, int(seat.removeprefix("seat")))) != cents:
            found = "has no figure" if net is None else f"is {format_money(net)}"
            yield f"Expected {seat}'s net to be {format_money(cents)}. It {found}."


def _wrong_wins(expect: Expect, round_: Round, table: Table) -> Iterator[str]:
    """By the slips that the players hold."""
    slips = table.purses.wins.items()
    won = {level: (seat, cents) for (n, seat, level), cents in slips if n == round_.number}
    due = {level: (win.seat, win.amount) for level, win in (expect.wins or {}).items()}
    if expect.wins is not None and _in_words(won) != _in_words(due):
        yield f"Expected the wins: {_in_words(due)}. Paid: {_in_words(won)}."


def _in_words(wins: Mapping[str, tuple[int, int]]) -> str:
    said = (
        f"{level.lower()} to seat {seat} at {format_money(cents)}"
        for level, (seat, cents) in wins.items()
    )
    return ", ".join(sorted(said)) or "none"


def _wrong_levels(floor: Floor) -> list[str]:
    """Over the whole ledger. The simulator does not model prizes that winners share."""
    pool = floor.pool_settings
    if pool.game.progressive is None or pool.game.progressive.shared:
        return []
    with LedgerReader(pool.ledger) as ledger:
        return [
            f"In the pool's {each}." for each in Levels(pool.terms.told, ledger.entries()).faults
        ]


def _net(round_: Round, number: int) -> int | None:
    """By the terminal's results, at the odds shown where it does not know the stake."""
    seats = round_.shown.seats if round_.shown else ()
    seat = next((seat for seat in seats if seat.seat == number), None)
    if seat is None:
        return None
    nets = [amount(payment, round_.stakes[number]) for payment in seat.payments]
    return None if None in nets else sum(filter(None, nets))


def _wrong_results(round_: Round, table: Table) -> Iterator[str]:
    """A mistake that goes unseen may well make the result wrong, and the scenario says so."""
    if round_.rulings or not can_mislead(round_.plan.mistake, table.settings.rules):
        yield from (f"{what[0].upper()}{what[1:]}." for what in table.differences(round_))

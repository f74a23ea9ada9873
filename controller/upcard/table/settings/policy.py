"""Reads and checks the house's policy: limits, deviations, timing and procedure."""

from collections.abc import Iterator

from upcard.game.bets import Bet
from upcard.game.rules import Game
from upcard.game.wording import bet_title
from upcard.round.deviations import CATALOGUE
from upcard.round.rules import Handling, Limit, Rules, Timing
from upcard.table.settings.wiring import sensed_seats
from upcard_config.problems import match, suggest
from upcard_config.reader import Key, SettingsFile


def read_limits(file: SettingsFile, game: Game | None) -> dict[Bet, Limit]:
    limits = {}
    for typed in file.names("limits"):
        bet = _limited_bet(file, typed, game) if game else None
        limit = file.validate(Limit, "limits", typed) if bet or game is None else None
        if limit is None:
            continue
        if limit.minimum <= 0:
            file.complain(("limits", typed, "minimum"), "it is not above zero. Raise it.")
        elif limit.minimum > limit.maximum:
            file.complain(("limits", typed, "minimum"), "it is above the maximum. Lower it.")
        if limit.lowest is not None and not 0 < limit.lowest <= limit.minimum:
            message = "it is not between zero and the minimum. Use the least a supervisor may set."
            file.complain(("limits", typed, "lowest"), message)
        if limit.highest is not None and limit.highest < limit.maximum:
            file.complain(("limits", typed, "highest"), "it is below the maximum. Raise it.")
        if bet:
            limits[bet] = limit
    return limits


def _limited_bet(file: SettingsFile, typed: str, game: Game) -> Bet | None:
    bet = game.bet_named(match(typed, game.bets))
    free = [each for each in game.bets if each.has_limits]
    if bet in free:
        return bet
    if bet is None:
        message = f"this game has no such bet. {suggest(typed, free)}"
    elif bet.racked:
        message = "the game file fixes the progressive's stake. Remove this section."
    else:
        message = f"the {bet_title(bet)} follows the Ante. Remove this section."
    file.complain(("limits", typed), message)
    return None


def read_deviations(file: SettingsFile) -> dict[str, Handling]:
    handlings = {}
    for typed in file.names("deviations"):
        key = ("deviations", typed)
        code = match(typed, CATALOGUE)
        if code is None:
            file.complain(key, f"unknown deviation. {suggest(typed, CATALOGUE)}")
        elif code == "history-lost":
            file.complain(key, "a journal's loss always holds the table. Remove this section.")
        elif handling := file.validate(Handling, *key):
            if message := _ruling_problem(code, handling):
                file.complain((*key, "rulings"), message)
            handlings[code] = handling
    return handlings


def _ruling_problem(code: str, handling: Handling) -> str | None:
    if handling.rulings is None:
        return None
    permitted = CATALOGUE[code].rulings
    remedy = f"Choose from: {', '.join(permitted)}."
    if not handling.rulings:
        return f"a hold with no ruling could never be cleared. {remedy}"
    if len(set(handling.rulings)) < len(handling.rulings):
        return "a ruling is listed twice. List each once."
    wrong = next((ruling for ruling in handling.rulings if ruling not in permitted), None)
    return f'"{wrong}" cannot settle this deviation. {remedy}' if wrong else None


def timing_conflicts(timing: Timing) -> Iterator[tuple[Key, str]]:
    longest = max(timing.brush_ms, timing.restack_ms)
    if timing.press_ms <= longest:
        message = f"a press would lapse before the felt could be still. Use more than {longest}."
        yield ("timing", "press_ms"), message


def rig_conflicts(rules: Rules) -> Iterator[tuple[Key, str]]:
    """What the game and the procedure ask for that the devices cannot give."""
    game, rig = rules.game, rules.rig
    if game.deal.method == "card-by-card" and rig.deals == "packets":
        message = "this game is dealt card by card, which a packet shuffler cannot do. "
        yield ("table", "game"), message + 'Use a shoe, or set its deal\'s method to "packets".'
    if rules.procedure.up_card == "scan" and not rig.scanner:
        yield ("procedure", "up_card"), 'no device scans cards. Add a scanner, or use "key".'
    if rules.pool and game.progressive and not sensed_seats(rig, Bet.PROGRESSIVE):
        message = "nothing senses a progressive bet. Give seat1.progressive a sensor, "
        yield ("progressive", "pool"), message + "or remove [progressive]."
    if rules.progressive_only:
        yield from _without_the_base_game(rules)


def _without_the_base_game(rules: Rules) -> Iterator[tuple[Key, str]]:
    sense = "Give every Ante and Play a sensor"
    envy = rules.game.progressive and rules.game.progressive.envy
    if rules.pool is None and not rules.procedure.observe_only:
        message = (
            f"only the progressive is sensed, and it has no pool. {sense}, or add [progressive]."
        )
        yield ("devices",), message
    if rules.procedure.showdown != "optional":
        message = f'nothing senses the bets that a showdown settles. {sense}, or use "optional".'
        yield ("procedure", "showdown"), message
    if envy and not envy.to_folded_seats:
        message = f"this game pays no envy to a folded seat, and nothing sees a fold. {sense}."
        yield ("table", "game"), message

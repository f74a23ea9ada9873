"""Warnings about a game file that is valid but probably mistyped."""

from fractions import Fraction

from upcard.game.bets import Bet
from upcard.game.paytables import Line
from upcard.game.rules import Game
from upcard.game.wording import bet_title


def paytable_warnings(game: Game) -> list[str]:
    """One sentence for each line that pays less than a line for a worse hand."""
    warnings = []
    for bet in Bet:
        lines = game.lines(bet)
        for place, better in enumerate(lines[:-1], 1):
            worse = max(lines[place:], key=_worth)
            if _worth(better) < _worth(worse):
                warnings.append(
                    f"{bet_title(bet)}: {better.title.lower()} pays {better.pays}, but "
                    f"{worse.title.lower()}, a worse hand, pays {worse.pays}. Check the paytable."
                )
    return warnings


def _worth(line: Line) -> tuple[int, Fraction]:
    # Any share of the meter counts as more than any fixed prize.
    return line.jackpot_percent, Fraction(*line.odds) if line.odds else Fraction(line.cents)

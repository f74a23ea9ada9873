"""What was seen, in words that name no hidden card of any one round."""

from collections import Counter

import numpy as np

from upcard.audit.leads import favours, shuffles, sight
from upcard.audit.output.document import counted
from upcard.game.wording import listed
from upcard.odds.unseen import Floats


def of_decisions(clues: Floats, theory: int) -> str:
    played, won = clues[:, sight.PLAYED] == 1, clues[:, sight.WON] == 1
    chance = clues[:, sight.CHANCE]
    expected = np.where(played, chance, 1 - chance).sum()
    return (
        f"Decisions followed {_sight(sight.sight_of(theory))}. Of {len(clues):,}, "
        f"{(played == won).sum():,} came out right: a Play that was not beaten, or a fold that "
        f"would have been. The cards that players could see would explain about {expected:,.0f}."
    )


def of_rulings(clues: Floats, theory: int) -> str:
    column, part = favours.counted_by(theory)
    known = clues[clues[:, column + 1] < 1]
    so, expected = known[:, column : column + 2].sum(axis=0)
    what = "voided when they would have lost, or allowed to stand when they did not"
    if part:
        what = f"voided when they were among the weakest {part:.0%} of hands"
    return (
        f"Of {counted(len(known), 'hand')} that were ruled on, {so:,.0f} were {what}. "
        f"Chance would explain about {expected:,.0f}."
    )


def of_shuffles(clues: Floats, theory: int) -> str:
    position, names = shuffles.watched(theory)
    cards = [card for card in clues[:, position].astype(int).tolist() if card != shuffles.UNREAD]
    came = Counter(names[card] for card in cards)
    due = {name: len(cards) * sorts / len(names) for name, sorts in Counter(names).items()}
    oddest = max(due, key=lambda name: (came[name] - due[name]) ** 2 / due[name])
    return (
        f"In {came[oddest]:,} of {counted(len(cards), 'round')}, {shuffles.POSITIONS[position]} "
        f"was {oddest}. A fair shuffle would make that about {due[oddest]:,.0f}."
    )


def of_a_run(rounds: int, weighed: int) -> str:
    """Counts that were picked for being odd must not pass for the whole record."""
    if rounds == weighed:
        return ""
    return f" That is over the most telling run: {rounds:,} of the {weighed:,} rounds weighed."


def _sight(seen: sight.Sight) -> str:
    if seen.cards is None:
        return "the dealer's hidden hand"
    if not seen.places:
        return f"{'one' if seen.cards == 1 else 'two'} of the dealer's hidden cards"
    places = listed(shuffles.ORDINALS[place] for place in seen.places)
    return f"the dealer's {places} card{'s' * (seen.cards > 1)}, counted from the bottom"

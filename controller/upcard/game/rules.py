"""A game: everything in its file. No code anywhere asks a game for its name to decide a rule."""

import hashlib
import json
import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from upcard.game import wording
from upcard.game.money import Money, format_money
from upcard.game.paytables import Ladder
from upcard.game.sections import (
    AnteBonus,
    BadBeat,
    Deal,
    HandBet,
    Play,
    Progressive,
    Section,
    Showdown,
    SuperBonus,
)

MAX_SEATS = 7
SIDE_BETS = ("aces_up", "queens_up", "bad_beat", "progressive")
AWARDS = ("ante_bonus", "envy")
"""Paid on another bet's stake; nothing is placed on them."""


def _name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", text):
        raise ValueError(
            'this cannot name a game. Use 1 to 64 letters, digits and hyphens, such as "house-4"'
        )
    return text


def _title(text: str) -> str:
    title = " ".join(text.split())
    if not 1 <= len(title) <= 80 or not title.isprintable():
        raise ValueError("this cannot go on the sign. Give a title of 1 to 80 visible characters")
    return title


class Game(Section):
    format: Literal[1] = 1
    name: Annotated[str, AfterValidator(_name)]
    title: Annotated[str, AfterValidator(_title)]
    smallest_chip: Annotated[Money, Field(gt=0)] = 1
    payout_cap: Annotated[Money, Field(gt=0)] | None = None
    deal: Deal
    showdown: Showdown
    play: Play
    ante_bonus: AnteBonus | None = None
    super_bonus: SuperBonus | None = None
    aces_up: HandBet | None = None
    queens_up: HandBet | None = None
    bad_beat: BadBeat | None = None
    progressive: Progressive | None = None

    @model_validator(mode="after")
    def _amounts_can_be_paid_in_chips(self) -> Self:
        amounts = {"payout_cap": self.payout_cap or 0}
        if self.progressive:
            amounts["progressive.stake"] = self.progressive.stake
        for line in ladder.lines if (ladder := self.ladder("envy")) else ():
            amounts[f"progressive.envy.pays.{line.key}"] = line.cents
        for key, cents in amounts.items():
            if cents % self.smallest_chip:
                raise ValueError(
                    f"{key} is {format_money(cents)}, which chips of "
                    f"{format_money(self.smallest_chip)} cannot make. Change it, or smallest_chip"
                )
        return self

    def __hash__(self) -> int:
        # Paytables are dicts, which pydantic cannot hash. Equal games have equal names.
        return hash(self.name)

    @property
    def dealer_cards(self) -> int:
        return self.deal.dealer_cards

    @property
    def bets(self) -> tuple[str, ...]:
        """Every bet that can be placed."""
        side_bets = (bet for bet in SIDE_BETS if getattr(self, bet))
        return ("ante", *self.equal_to_ante, "play", *side_bets)

    @property
    def equal_to_ante(self) -> tuple[str, ...]:
        """The bets that must go with an Ante, at the same stake."""
        return ("super_bonus",) if self.super_bonus else ()

    def needs_ante(self, bet: str) -> bool:
        section = getattr(self, bet, None)
        return section.needs_ante if isinstance(section, HandBet) else bet != "ante"

    def bet_title(self, bet: str) -> str:
        return wording.bet_title(bet)

    def ladder(self, bet: str) -> Ladder | None:
        """The paytable of a bet or an award, if it has one in this game."""
        section = getattr(self.progressive if bet == "envy" else self, bet, None)
        pays = getattr(section, "pays", None)
        return pays.ladder if pays else None

    def paytable(self, bet: str) -> tuple[tuple[str, str], ...]:
        """Each line's title and what it pays, in words, best first."""
        ladder = self.ladder(bet)
        return tuple((line.title, line.pays) for line in ladder.lines) if ladder else ()

    def progressive_terms(self) -> dict[str, str]:
        """What every table on one meter must agree on."""
        if self.progressive is None:
            return {}
        return {
            "stake": format_money(self.progressive.stake),
            **{title.lower(): pays for title, pays in self.paytable("progressive")},
            **{f"envy for {title.lower()}": pays for title, pays in self.paytable("envy")},
        }

    def notes(self) -> tuple[str, ...]:
        """The rules in short sentences, for the sign."""
        folds = {
            bet: getattr(self, bet).on_fold for bet in self.bets if bet not in ("ante", "play")
        }
        return (
            wording.deal(self.deal),
            wording.play(self.play),
            *wording.showdown(self.showdown),
            *wording.bonuses(self.ante_bonus, self.super_bonus, self.bad_beat),
            wording.fold(folds),
            *wording.without_ante(bet for bet in folds if not self.needs_ante(bet)),
            *wording.progressive(self.progressive),
            *wording.amounts(self.smallest_chip, self.payout_cap),
        )

    def digest(self) -> str:
        """SHA-256 of the rules. Comments, order and the spelling of values do not change it."""
        text = json.dumps(self.model_dump(mode="json"), sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()

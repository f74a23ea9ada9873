"""A game: everything in its file. No code anywhere asks a game for its name to decide a rule."""

import hashlib
import json
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from upcard.game import wording
from upcard.game.bets import Bet
from upcard.game.hands import RANKING_WORDS, Ranking
from upcard.game.meaning import meaning
from upcard.game.money import Money, format_money
from upcard.game.paytables import Ladder, Line
from upcard.game.sections import (
    AnteBonus,
    BadBeat,
    DealRules,
    HandBet,
    OwnBet,
    Play,
    Progressive,
    Section,
    ShowdownRules,
    SuperBonus,
)

MAX_SEATS = 7
FORMAT_1_KEYS = frozenset(
    (
        *("format", "smallest_chip", "payout_cap", "ante_bonus", "super_bonus", "aces_up"),
        *("queens_up", "bad_beat", "progressive", "progressive.envy"),
        *("deal.method", "deal.sixth_card", "deal.up_card", "deal.players_face_up"),
        *("showdown.qualifier", "showdown.name_four_aces"),
        *("play.strong_hand", "play.strong_multiples"),
    )
)
# The first release knew no other, so its tables and pools do not state it.
UNSTATED_TERMS = {"ranking": RANKING_WORDS["five-cards"]}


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


def _term(cents: int) -> str:
    """Not `format_money`: ledgers hold this text, so it may never be restyled."""
    return f"{cents // 100:,}.{cents % 100:02}"


class Game(Section):
    format: Literal[1] = 1
    name: Annotated[str, AfterValidator(_name)]
    title: Annotated[str, AfterValidator(_title)]
    smallest_chip: Annotated[Money, Field(gt=0)] = 1
    payout_cap: Annotated[Money, Field(gt=0)] | None = None
    player_payout_cap: Annotated[Money, Field(gt=0)] | None = None
    deal: DealRules
    showdown: ShowdownRules
    play: Play
    ante_bonus: AnteBonus | None = None
    super_bonus: SuperBonus | None = None
    aces_up: HandBet | None = None
    queens_up: HandBet | None = None
    bad_beat: BadBeat | None = None
    progressive: Progressive | None = None

    @model_validator(mode="after")
    def _amounts_can_be_paid_in_chips(self) -> Self:
        amounts = {
            "payout_cap": self.payout_cap or 0,
            "player_payout_cap": self.player_payout_cap or 0,
        }
        if self.progressive:
            amounts["progressive.stake"] = self.progressive.stake
        for line in self.lines(Bet.ENVY):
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
    def own_bets(self) -> dict[Bet, OwnBet]:
        """Each bet on offer but the Ante and the Play, with its rules."""
        sections = {
            Bet.SUPER_BONUS: self.super_bonus,
            Bet.ACES_UP: self.aces_up,
            Bet.QUEENS_UP: self.queens_up,
            Bet.BAD_BEAT: self.bad_beat,
            Bet.PROGRESSIVE: self.progressive,
        }
        return {bet: section for bet, section in sections.items() if section}

    @property
    def bets(self) -> tuple[Bet, ...]:
        """Every bet that can be placed."""
        return (*self.required_bets, *(bet for bet in self.own_bets if bet.side))

    @property
    def required_bets(self) -> tuple[Bet, ...]:
        """Those that a hand needs to be played out."""
        return (Bet.ANTE, *self.equal_to_ante, Bet.PLAY)

    @property
    def equal_to_ante(self) -> tuple[Bet, ...]:
        """The bets that must go with an Ante, at the same stake."""
        return (Bet.SUPER_BONUS,) if self.super_bonus else ()

    @property
    def progressive_ranking(self) -> Ranking:
        return self.progressive.ranking if self.progressive else "five-cards"

    def bet_named(self, name: str | None) -> Bet | None:
        return next((bet for bet in self.bets if bet == name), None)

    def needs_ante(self, bet: Bet) -> bool:
        section = self.own_bets.get(bet)
        return section.needs_ante if isinstance(section, HandBet) else bet != Bet.ANTE

    def fixed_stake(self, bet: Bet) -> int | None:
        return self.progressive.stake if self.progressive and bet.racked else None

    def ladder(self, bet: Bet) -> Ladder | None:
        """The bet's paytable, if it has one in this game."""
        envy = self.progressive.envy if self.progressive else None
        bonuses = {Bet.ANTE_BONUS: self.ante_bonus, Bet.ENVY: envy}
        section = self.own_bets.get(bet) or bonuses.get(bet)
        return section.pays.ladder if section else None

    def lines(self, bet: Bet) -> tuple[Line, ...]:
        """Best first."""
        ladder = self.ladder(bet)
        return ladder.lines if ladder else ()

    def paytable(self, bet: Bet) -> tuple[tuple[str, str], ...]:
        """Each line's title and what it pays, in words, best first."""
        return tuple((line.title, line.pays) for line in self.lines(bet))

    def progressive_terms(self) -> dict[str, str]:
        """What every table on one meter must agree on. Ledgers hold it, so no screen words it."""
        if self.progressive is None:
            return {}
        prizes = self.progressive.pays.root
        ranking = {"ranking": RANKING_WORDS[self.progressive.ranking]}
        return {
            **({} if ranking == UNSTATED_TERMS else ranking),
            "stake": _term(self.progressive.stake),
            **{line.term: prizes[line.key] for line in self.lines(Bet.PROGRESSIVE)},
            **{f"envy for {line.term}": _term(line.cents) for line in self.lines(Bet.ENVY)},
        }

    def notes(self) -> tuple[str, ...]:
        """The rules in short sentences, for the sign."""
        folds = {bet: section.on_fold for bet, section in self.own_bets.items()}
        return (
            wording.deal(self.deal),
            wording.play(self.play),
            *wording.showdown(self.showdown),
            *wording.bonuses(self.ante_bonus, self.super_bonus, self.bad_beat),
            wording.fold(folds),
            *wording.without_ante(bet for bet in folds if not self.needs_ante(bet)),
            *wording.progressive(self.progressive),
            *wording.amounts(self.smallest_chip, self.payout_cap, self.player_payout_cap),
        )

    def meaning(self) -> dict[str, Any]:
        return meaning(self, FORMAT_1_KEYS)

    def digest(self) -> str:
        """SHA-256 of the rules. Comments, order and the spelling of values do not change it."""
        text = json.dumps(self.meaning(), sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()

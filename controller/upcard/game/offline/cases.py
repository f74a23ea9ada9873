"""Reads a round that a person wrote as one line of JSON, and refuses one that cannot have been."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NoReturn

from upcard.game.bets import Bet
from upcard.game.cards import parse_card, parse_cards
from upcard.game.hands import rate
from upcard.game.money import MAX_CENTS
from upcard.game.results import SeatHand
from upcard.game.rules import MAX_SEATS, Game
from upcard.game.wording import bet_title, listed, times_the_ante

_SEATS = range(1, MAX_SEATS + 1)
_ROUND_KEYS = ("dealer", "seats")
_SEAT_KEYS = ("seat", "cards", "bets")


class ImpossibleRound(ValueError):
    """The message gives the cause and the remedy."""


@dataclass(frozen=True, repr=False)
class Case:
    """`echo` holds the line's `id`, if it has one."""

    echo: dict[str, Any]
    dealer: tuple[str, ...]
    hands: list[SeatHand]


class CaseReader:
    """With `as_ruled`, too large a Play is let through, for settlement to reduce."""

    def __init__(self, game: Game, *, as_ruled: bool = False) -> None:
        self._game = game
        self._as_ruled = as_ruled
        # Asking the game for these at every seat makes `upcard settle` 22% slower.
        self._dealer_cards = game.dealer_cards
        self._bets = {bet.value: bet for bet in game.bets}
        self._equal_to_ante = game.equal_to_ante
        self._multiples = game.play.multiples
        self._progressive_stake = game.progressive.stake if game.progressive else None
        self._need_ante = [bet for bet in game.bets if game.needs_ante(bet)]

    def read(self, line: str) -> Case:
        fields = _fields(_decode(line), "a round", _ROUND_KEYS, optional=("id",))
        try:
            dealer = _cards(fields["dealer"], self._dealer_cards)
        except ValueError as error:
            raise ImpossibleRound(f"dealer: {error}") from None
        seats = fields["seats"]
        if not isinstance(seats, list) or not 1 <= len(seats) <= MAX_SEATS:
            raise ImpossibleRound(f'"seats" must be a list of 1 to {MAX_SEATS} seats')
        hands = [self._hand(seat) for seat in seats]
        _refuse_repeats(dealer, hands)
        return Case({"id": _plain(fields["id"])} if "id" in fields else {}, dealer, hands)

    def _hand(self, seat: object) -> SeatHand:
        fields = _fields(seat, "a seat", _SEAT_KEYS)
        number = fields["seat"]
        if type(number) not in (int, Decimal) or number not in _SEATS:
            raise ImpossibleRound(
                f"there is no seat {_quote(number)}. Write 1 to {MAX_SEATS}, without quotes"
            )
        try:
            cards = _cards(fields["cards"], 5)
            stakes = self._stakes(fields["bets"])
            self._check_bets(stakes)
            if Bet.PLAY in stakes:
                self._check_play(cards, stakes[Bet.ANTE], stakes[Bet.PLAY])
        except ValueError as error:
            raise ImpossibleRound(f"seat {number}: {error}") from None
        return SeatHand(int(number), cards, stakes)

    def _stakes(self, bets: object) -> dict[Bet, int]:
        if not isinstance(bets, dict) or not bets:
            raise ValueError('"bets" has no bet. Give stakes in cents, such as {"ante": 1000}')
        stakes = {}
        for bet, stake in bets.items():
            if bet not in self._bets:
                raise ValueError(
                    f"unknown bet {_quote(bet)}. {self._game.name} has {listed(self._bets)}"
                )
            plain = type(stake) is int and 0 < stake <= MAX_CENTS
            stakes[self._bets[bet]] = stake if plain else _unusual_stake(bet, stake)
        return stakes

    def _check_bets(self, stakes: dict[Bet, int]) -> None:
        if Bet.ANTE not in stakes:
            for bet in self._need_ante:
                if bet in stakes:
                    raise ValueError(f'{bet_title(bet)} needs an Ante. Add "ante", or drop "{bet}"')
            return
        for bet in self._equal_to_ante:
            if stakes.get(bet) != stakes[Bet.ANTE]:
                raise ValueError(
                    f"the {bet_title(bet)} is {stakes.get(bet, 'missing')}, but must equal the "
                    f'Ante. Set "{bet}" to {stakes[Bet.ANTE]}'
                )
        if Bet.PROGRESSIVE in stakes and stakes[Bet.PROGRESSIVE] != self._progressive_stake:
            raise ValueError(
                f"the progressive stake is {stakes[Bet.PROGRESSIVE]}, but is fixed. "
                f'Set "progressive" to {self._progressive_stake}'
            )

    def _check_play(self, cards: Sequence[str], ante: int, play: int) -> None:
        multiple, odd = divmod(play, ante)
        # Any hand may make these Plays, and not rating it saves `upcard settle` 6 to 10%.
        if not odd and multiple in self._multiples:
            return
        rules = self._game.play
        allowed = rules.allowed(rate(cards)[0])
        reducible = multiple >= allowed[0]
        if reducible and (self._as_ruled or rules.standing(allowed, ante, play) == play):
            return
        raise ValueError(
            f"a Play of {play} on an Ante of {ante} is illegal: this hand's Play must be "
            f"{times_the_ante(rules, allowed)}. Correct it"
            + (", or use --as-ruled to settle it as the table would" if reducible else "")
        )


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ImpossibleRound(f"the key {_quote(key)} is given twice. Keep one")
    return fields


def _constant(name: str) -> NoReturn:
    raise ImpossibleRound(f"{name} is not a number in JSON. Write a whole number")


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=Decimal, parse_constant=_constant
)


def _decode(line: str) -> object:
    try:
        return _DECODER.decode(line)
    except ImpossibleRound:
        raise
    except json.JSONDecodeError as error:
        cause = f"this is not valid JSON ({error.msg.lower()}, column {error.colno})"
    except (ValueError, ArithmeticError, RecursionError):
        cause = "a number is too long, or lists are nested too deeply"
    raise ImpossibleRound(f"{cause}. Write each round as one JSON object on one line")


def _plain(value: object) -> object:
    """The same value with floats for decimals, so that it can be written as JSON again."""
    if isinstance(value, str | int):
        return value
    try:
        return json.loads(json.dumps(value, default=float, allow_nan=False))
    except (ValueError, RecursionError):
        raise ImpossibleRound('the "id" cannot be written back. Make it a string') from None


def _fields(
    value: object, what: str, keys: Sequence[str], optional: Collection[str] = ()
) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ImpossibleRound(f"{what} must be a JSON object with {listed(map(_quote, keys))}")
    for key in value:
        if key not in keys and key not in optional:
            known = listed(map(_quote, (*optional, *keys)))
            raise ImpossibleRound(f"unknown key {_quote(key)}. The keys of {what} are {known}")
    for key in keys:
        if key not in value:
            raise ImpossibleRound(f'{what} has no "{key}". Add it')
    return value


def _cards(typed: object, count: int) -> tuple[str, ...]:
    if isinstance(typed, str):
        cards = parse_cards(typed)
    elif isinstance(typed, list) and all(isinstance(card, str) for card in typed):
        cards = tuple(map(parse_card, typed))
    else:
        raise ValueError('the cards must be text, such as "Ah Kd 10c 7s 2h"')
    if len(cards) != count:
        raise ValueError(f"wrong number of cards: {len(cards)}. Give {count}")
    return cards


def _unusual_stake(bet: str, stake: object) -> int:
    """Takes 1000.0, as programs write it, but not 10.00, which a person means as 1000."""
    if isinstance(stake, bool) or not isinstance(stake, int | Decimal):
        cause = "not a number"
    elif stake <= 0:
        cause = "zero" if stake == 0 else "negative"
    elif stake > MAX_CENTS:
        cause = f"above the limit of {MAX_CENTS}"
    elif stake != int(stake):
        cause = "fractional"
    elif Decimal(stake).as_tuple().exponent == -2:
        cause = "not written in cents"
    else:
        return int(stake)
    raise ValueError(
        f'the stake {_quote(stake)} on "{bet}" is {cause}. Give a whole number of cents above '
        "zero, such as 1000 for 10.00, or leave the bet out"
    )


def _refuse_repeats(dealer: tuple[str, ...], hands: Sequence[SeatHand]) -> None:
    seats = [hand.seat for hand in hands]
    if len(set(seats)) < len(seats):
        raise ImpossibleRound(f"seat {max(seats, key=seats.count)} appears twice. List it once")
    cards = sum((hand.cards for hand in hands), dealer)
    if len(set(cards)) < len(cards):
        card = max(cards, key=cards.count)
        holders = ["the dealer"] * (card in dealer)
        holders += [f"seat {hand.seat}" for hand in hands if card in hand.cards]
        raise ImpossibleRound(
            f"the card {card} appears twice, with {listed(holders)}. A deck has one of each"
        )


def _quote(value: object) -> str:
    if isinstance(value, list | dict):
        return "[...]" if isinstance(value, list) else "{...}"
    text = str(value) if isinstance(value, Decimal) else json.dumps(value)
    return text if len(text) <= 40 else f"{text[:40]}..."

"""Places ("seat3", "dealer") and their spots ("seat3.ante").

Each is the string that names it in settings, readings, records and messages.
"""

from enum import StrEnum
from typing import Annotated, Any

from pydantic import AfterValidator, Field, GetCoreSchemaHandler

from upcard.game.bets import Bet
from upcard.game.wording import bet_title


class Place(StrEnum):
    """Where a hand lies. Seats are numbered clockwise from the dealer's left."""

    DEALER = "dealer"
    SEAT_1 = "seat1"
    SEAT_2 = "seat2"
    SEAT_3 = "seat3"
    SEAT_4 = "seat4"
    SEAT_5 = "seat5"
    SEAT_6 = "seat6"
    SEAT_7 = "seat7"

    @property
    def seat(self) -> int | None:
        return _SEATS.get(self)

    @property
    def words(self) -> str:
        return f"seat {self.seat}" if self.seat else "the dealer"

    @property
    def card_spot(self) -> "Spot":
        return _AT[self, Area.CARDS]


class Area(StrEnum):
    """What a spot is for, where it is not for a bet."""

    CARDS = "cards"
    PAYOUT = "payout"


class Spot(str):
    """A name that is no spot, as a plug-in may report, is kept but has no place and no use."""

    place: Place | None = None
    seat: int | None = None
    use: Bet | Area | None = None

    @property
    def words(self) -> str:
        if self.place is None or self.use is None:
            return str(self)
        use = "card spot" if self.use == Area.CARDS else bet_title(self.use)
        return f"{self.place.words}'s {use}"

    @classmethod
    def named(cls, name: str) -> "Spot":
        return _NAMED.get(name) or cls(name)

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, handler: GetCoreSchemaHandler) -> Any:
        return handler.generate_schema(Annotated[str, AfterValidator(cls.named)])


Closable = Annotated[Place | Spot, Field(union_mode="left_to_right")]
"""What a supervisor can close: one spot, or a whole seat."""


def place_of(seat: int) -> Place:
    return _PLACES[seat]


def spot_of(seat: int, use: Bet | Area) -> Spot:
    return _AT[_PLACES[seat], use]


def _spot(place: Place, use: Bet | Area) -> Spot:
    spot = Spot(f"{place}.{use}")
    spot.place, spot.seat, spot.use = place, place.seat, use
    return spot


_PLACES = {seat: place for seat, place in enumerate(Place) if seat}
_SEATS = {place: seat for seat, place in _PLACES.items()}
_AT = {(place, use): _spot(place, use) for place in Place for use in (*Bet, *Area)}
_NAMED: dict[str, Spot] = {spot: spot for spot in _AT.values()}

"""What the ids of requests, claims and prizes say of their round."""

from typing import NamedTuple


def round_of(name: str) -> str:
    """A request's id and a prize's begin with their round's, which is a boot and a number."""
    return "-".join(name.split("-")[:2])


class Won(NamedTuple):
    """A prize as the cage knows it. Only a must-hit-by win has a `level`."""

    round_id: str
    seat: int
    level: str


def won_by(name: str, seat: int) -> Won:
    """From a prize's id or a claim's, which for a win end with a dot and its level."""
    return Won(round_of(name), seat, name.partition(".")[2])


def request_of(claim: str) -> str:
    """The request that set a prize aside."""
    return claim.partition(".")[0]

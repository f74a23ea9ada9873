"""The bets and their traits. Each value is the bet's name in files, records and messages."""

from enum import StrEnum
from functools import cached_property


class Bet(StrEnum):
    """In the order in which a seat's bets are listed and paid."""

    ANTE = "ante"
    SUPER_BONUS = "super_bonus"
    PLAY = "play"
    ACES_UP = "aces_up"
    QUEENS_UP = "queens_up"
    BAD_BEAT = "bad_beat"
    PROGRESSIVE = "progressive"
    ANTE_BONUS = "ante_bonus"
    ENVY = "envy"

    @cached_property
    def staked_on(self) -> "Bet":
        """The bet whose stake earns this one."""
        return _BONUSES.get(self, self)

    @cached_property
    def placed(self) -> bool:
        """False for a bonus, which is paid on another bet's stake and has no spot."""
        return self not in _BONUSES

    @cached_property
    def side(self) -> bool:
        """A player may take it or leave it."""
        return self.placed and self not in (Bet.ANTE, Bet.SUPER_BONUS, Bet.PLAY)

    @cached_property
    def has_limits(self) -> bool:
        """The player chooses its stake. Every other is fixed, or follows the Ante."""
        return self == Bet.ANTE or (self.side and not self.racked)

    @cached_property
    def pooled(self) -> bool:
        """Its money is a pool's, so it is offered only with one, and no payout cap touches it."""
        return self.staked_on.racked

    @cached_property
    def racked(self) -> bool:
        """The game fixes its stake, which is taken before the deal. So its odds are "for 1"."""
        return self == Bet.PROGRESSIVE


_BONUSES = {Bet.ANTE_BONUS: Bet.ANTE, Bet.ENVY: Bet.PROGRESSIVE}

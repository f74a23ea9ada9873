"""All that the controller needs from outside, so that it runs the same in a simulation."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from upcard.contract.pool import PoolTerms
from upcard.journal.writer import Journal
from upcard.offload import Overlap, in_thread
from upcard.round.rules import Rules
from upcard.table.ratings import Rater
from upcard.table.settings.file import TableSettings
from upcard.twins import SIMULATED, Holder
from upcard_drivers.links import Ports
from upcard_drivers.mqtt.bus import Bus


@dataclass(frozen=True, slots=True)
class Surroundings:
    """`boot` is a short name that no other start of this table has had.

    `vet` raises `UserError` for an edition that favours the player. It is told whether the pool
    has given its terms.
    """

    ports: Ports
    bus: Bus | None
    journal: Journal
    boot: str
    wall_ms: Callable[[], int]
    random: Random
    offload: Overlap = in_thread
    holder: Holder = SIMULATED
    judge_terms: Callable[[Rules, PoolTerms], None] = lambda rules, terms: None
    vet: Callable[[TableSettings, bool], None] = lambda settings, told: None
    rate: Rater | None = None

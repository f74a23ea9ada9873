"""All that the controller needs from outside, so that it runs the same in a simulation."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from upcard.contract.pool import PoolTerms
from upcard.journal.writer import Journal
from upcard.offload import Offload, in_thread
from upcard.twins import SIMULATED, Holder
from upcard_drivers.links import Ports
from upcard_drivers.mqtt.bus import Bus


@dataclass(frozen=True, slots=True)
class Surroundings:
    """`boot` is a short name that no other start of this table has had."""

    ports: Ports
    bus: Bus | None
    journal: Journal
    boot: str
    wall_ms: Callable[[], int]
    random: Random
    offload: Offload = in_thread
    holder: Holder = SIMULATED
    judge_terms: Callable[[PoolTerms], None] = lambda terms: None

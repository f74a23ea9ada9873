"""What the dealer remembers of a round's chips, from having handled them."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Memory:
    """By spot. `stakes` are as they lay when the dealer came to settle them."""

    swept: Counter[str] = field(default_factory=Counter)
    paid: Counter[str] = field(default_factory=Counter)
    stakes: dict[str, int] = field(default_factory=dict)
    # A move stays on the screen after it has been made.
    done: set[tuple[object, ...]] = field(default_factory=set)

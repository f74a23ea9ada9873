"""What a table runs under besides its rules, and where that came from."""

from dataclasses import dataclass

from upcard.contract.office import Version
from upcard.round.differences import Difference
from upcard.round.rules import Limit


@dataclass(frozen=True, slots=True)
class Setup:
    """`policy` is, in words, what an office may set that is no rule of play.

    `laid_down` says which of "game" and "settings" the edition gave. Edition 0 is none.
    `versions` leave out the staff's, of which there may be thousands.
    """

    software: str
    digests: dict[str, str]
    policy: dict[str, str]
    edition: int = 0
    versions: tuple[Version, ...] = ()
    laid_down: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Declined:
    """Why the office's latest edition is not taken up. It has no number if it cannot be read."""

    edition: int | None
    why: tuple[str, ...]

    def __str__(self) -> str:
        which = "The latest edition" if self.edition is None else f"Edition {self.edition}"
        return f"{which} is not taken up. {' '.join(self.why)}"


@dataclass(frozen=True, slots=True)
class StaffSeen:
    """Stands for the whole staff, which is too long to keep. `version` is the office's last."""

    digest: str
    version: int = 0


@dataclass(frozen=True, slots=True)
class StaffChange:
    """`version` is the office's that made it, if that is known."""

    difference: Difference
    version: Version | None = None


@dataclass(frozen=True, slots=True)
class Override:
    """A supervisor's limits for one bet, over the `usual` ones."""

    minimum: int
    maximum: int
    usual: Limit

    @property
    def limit(self) -> Limit:
        return self.usual.model_copy(update={"minimum": self.minimum, "maximum": self.maximum})

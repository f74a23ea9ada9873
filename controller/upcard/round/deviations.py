"""Every way that play can depart from procedure, with the shipped house policy for each."""

from dataclasses import dataclass

from upcard.contract.base import Level, Ruling


@dataclass(frozen=True, slots=True)
class Policy:
    level: Level
    rulings: tuple[Ruling, ...] = ()
    advice: str = "Call the floor."
    check: str | None = None  # The check that this makes a mismatch.


_VOID: tuple[Ruling, ...] = ("void",)
_AS_DEALT: tuple[Ruling, ...] = ("void", "play-as-dealt")
_TRY_AGAIN: tuple[Ruling, ...] = ("void", "resume")
_RESUME: tuple[Ruling, ...] = ("resume", "void")
_DECK = Policy("hold", ("void", "retire-deck"), check="deck")
_BET = Policy("hold", ("bets-stand", "kill-hand", "void"), check="bets")

CATALOGUE: dict[str, Policy] = {
    "skipped-seat": Policy("hold", _VOID, check="order"),
    "packet-to-empty-seat": Policy("hold", _VOID, check="order"),
    "dealer-first": Policy("hold", _VOID, check="order"),
    "short-packet": Policy("hold", _VOID, check="order"),
    "packet-count": Policy("hold", _VOID, check="order"),
    "counterclockwise-deal": Policy("hold", _AS_DEALT, check="order"),
    "swapped-packets": Policy("hold", _AS_DEALT, check="order"),
    "wrong-order": Policy("hold", _AS_DEALT, check="order"),
    "unreadable-card": Policy("hold", _VOID),
    "jam": Policy("hold", _VOID),
    "exposed-card": Policy("hold", _VOID),
    "misdeal": Policy("hold", _VOID),
    "wrong-sixth-card": Policy("hold", _AS_DEALT, check="sixth-card"),
    "no-sixth-card": Policy("hold", _TRY_AGAIN),
    "unknown-sixth-card": Policy("hold", _TRY_AGAIN),
    "missing-card": _DECK,
    "duplicate-card": _DECK,
    "unshuffled-deck": _DECK,
    "repeated-run": _DECK,
    "retired-deck": Policy("hold", ("retire-deck", "resume")),
    "late-bet": _BET,
    "pulled-bet": _BET,
    "capped-bet": _BET,
    "late-play": _BET,
    "over-raise": Policy("hold", ("reduce-play", "kill-hand", "void"), check="bets"),
    "card-swap": Policy("hold", ("void", "kill-hand", "resume"), check="hands"),
    "overpay": Policy("hold", _RESUME, check="payouts"),
    "underpay": Policy("warn", ("resume",), check="payouts"),
    "wrong-pay-order": Policy("note", ("resume",), "Start from your right.", "pay-order"),
    "dispute": Policy("hold", _RESUME, "Leave the cards and chips as they are."),
    "restart": Policy("hold", _RESUME),
    "source-lost": Policy("hold", _RESUME),
    "lid-open": Policy("hold", _RESUME),
    "device-warning": Policy("hold", _RESUME),
    "stub-recount": Policy("warn", ("resume",), "Count it again."),
    "shuffle-jam": Policy("warn", ("resume",), "Clear it and shuffle again."),
    "device-fault": Policy("warn", ("resume",), "Tell the floor."),
    "identity-changed": Policy("warn", ("resume",), "Tell the floor."),
    "stray-cards": Policy("note", ("resume",), "Shuffle again before dealing."),
    "pool-refused": Policy("warn", ("resume",), "Tell the floor."),
    "prize-mismatch": Policy("warn", ("resume",), "Enter them again, or reject the prize."),
    "lock-refused": Policy("note", ("resume",), ""),
    "would-stop": Policy("note", ("resume",), ""),
}

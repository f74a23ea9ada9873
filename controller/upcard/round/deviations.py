"""Every way that play can depart from procedure, with the shipped house policy for each."""

from dataclasses import dataclass

from upcard.contract.base import Level, Ruling


@dataclass(frozen=True, slots=True)
class Kind:
    level: Level
    rulings: tuple[Ruling, ...] = ()
    advice: str = "Call the floor."
    check: str | None = None  # The check that this makes a mismatch.


_VOID: tuple[Ruling, ...] = ("void",)
_AS_DEALT: tuple[Ruling, ...] = ("void", "play-as-dealt")
_TRY_AGAIN: tuple[Ruling, ...] = ("void", "resume")
_RESUME: tuple[Ruling, ...] = ("resume", "void")
_DECK = Kind("hold", ("void", "retire-deck"), check="deck")
_BET = Kind("hold", ("bets-stand", "kill-hand", "void"), check="bets")

CATALOGUE: dict[str, Kind] = {
    "skipped-seat": Kind("hold", _VOID, check="order"),
    "packet-to-empty-seat": Kind("hold", _VOID, check="order"),
    "dealer-first": Kind("hold", _VOID, check="order"),
    "short-packet": Kind("hold", _VOID, check="order"),
    "packet-count": Kind("hold", _VOID, check="order"),
    "counterclockwise-deal": Kind("hold", _AS_DEALT, check="order"),
    "swapped-packets": Kind("hold", _AS_DEALT, check="order"),
    "wrong-order": Kind("hold", _AS_DEALT, check="order"),
    "unreadable-card": Kind("hold", _VOID),
    "jam": Kind("hold", _VOID),
    "exposed-card": Kind("hold", _VOID),
    "misdeal": Kind("hold", _VOID),
    "wrong-sixth-card": Kind("hold", _AS_DEALT, check="sixth-card"),
    "no-sixth-card": Kind("hold", _TRY_AGAIN),
    "unknown-sixth-card": Kind("hold", _TRY_AGAIN),
    "missing-card": _DECK,
    "duplicate-card": _DECK,
    "unshuffled-deck": _DECK,
    "repeated-run": _DECK,
    "retired-deck": Kind("hold", ("retire-deck", "resume")),
    "late-bet": _BET,
    "pulled-bet": _BET,
    "capped-bet": _BET,
    "late-play": _BET,
    "over-raise": Kind("hold", ("reduce-play", "kill-hand", "void"), check="bets"),
    "card-swap": Kind("hold", ("void", "kill-hand", "resume"), check="hands"),
    "overpay": Kind("hold", _RESUME, check="payouts"),
    "underpay": Kind("warn", ("resume",), check="payouts"),
    "wrong-pay-order": Kind("note", ("resume",), "Start from your right.", "pay-order"),
    "dispute": Kind("hold", _RESUME, "Leave the cards and chips as they are."),
    "restart": Kind("hold", _RESUME),
    "source-lost": Kind("hold", _RESUME),
    "lid-open": Kind("hold", _RESUME),
    "device-warning": Kind("hold", _RESUME),
    "stub-recount": Kind("warn", ("resume",), "Count it again."),
    "shuffle-jam": Kind("warn", ("resume",), "Clear it and shuffle again."),
    "device-fault": Kind("warn", ("resume",), "Tell the floor."),
    "identity-changed": Kind("warn", ("resume",), "Tell the floor."),
    "stray-cards": Kind("note", ("resume",), "Shuffle again before dealing."),
    "pool-refused": Kind("warn", ("resume",), "Tell the floor."),
    "prize-mismatch": Kind("warn", ("resume",), "Enter them again, or reject the prize."),
    "lock-refused": Kind("note", ("resume",), ""),
    "would-stop": Kind("note", ("resume",), ""),
}

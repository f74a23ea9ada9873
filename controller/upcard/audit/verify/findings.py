"""What verification finds."""

from dataclasses import dataclass, field

from upcard.audit.sources.copied import CopiedJournal, CopiedLedger
from upcard.journal.reader import JournalReader
from upcard.pool.ledger.reader import LedgerReader
from upcard_config.errors import UserError

# One cut or rewrite can upset every later record. The first few say all that there is to say.
MOST_OF_A_KIND = 5


@dataclass
class Findings:
    """`sound` is what was proved, `notes` what could not be, and `faults` what is wrong."""

    sound: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    unlisted: int = 0
    _counts: dict[tuple[str, ...], int] = field(default_factory=dict)

    def fault(self, text: object, *kind: str) -> None:
        self._counts[kind] = self._counts.get(kind, 0) + 1
        if kind and self._counts[kind] > MOST_OF_A_KIND:
            self.unlisted += 1
        elif str(text) not in self.faults:
            self.faults.append(str(text))

    def missing(self, text: str, *, allowed: bool) -> None:
        if allowed:
            self.notes.append(text)
        else:
            self.fault(
                f"{text} Name the folder that holds it too, or go without it with --partial."
            )


def superseded(file: JournalReader | LedgerReader) -> str:
    if isinstance(file, CopiedJournal):
        remedy = "The office's Rounds page still has their rounds."
    elif isinstance(file, CopiedLedger):
        remedy = "The office keeps them."
    else:
        remedy = "Name this file alone to read them."
    return f"{file.path}: its last records were lost in a restore from an earlier backup. {remedy}"


def changed(what: object) -> UserError:
    return UserError(f"{what}: it was moved or archived just as it was opened. Run this again.")

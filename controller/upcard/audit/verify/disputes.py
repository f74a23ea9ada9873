"""Checks a dispute file by itself, and against as much of its journal as is here."""

from collections.abc import Sequence
from itertools import pairwise, takewhile, zip_longest
from pathlib import Path

from upcard.audit.recall.dispute import Dispute, read_dispute
from upcard.audit.recall.extract import Extract, extract
from upcard.audit.recall.veil import veiled
from upcard.audit.sources import facts
from upcard.audit.sources.history import History
from upcard.audit.sources.replay import Unsound
from upcard.audit.verify.findings import Findings
from upcard.records.store import LAST
from upcard_config.errors import UserError

_PAGE = {
    "seal": "another release wrote its page, so trust that only if the seal is the one noted.",
    "nothing": (
        "THE PAGE IS NOT VOUCHED FOR. It is not what the records give, and this older file's seal "
        "does not cover it: it may be another release's, or it may have been rewritten."
    ),
}
_VEILED = (
    "it leaves out the hands that stayed face down, the stub and the order of the deck. So it "
    "cannot show that the shown hands came from the deal, that the deck was whole, or that the "
    "other hands won nothing. Surveillance can export the whole round."
)


def check_dispute(path: Path, histories: Sequence[History], findings: Findings) -> None:
    dispute = read_dispute(path)
    found = dispute.extract
    history = next((each for each in histories if each.id == found.journal), None)
    original = extract(history, found.number) if history else None
    if history and original and (cut := _cut_at_export(found, original, history)):
        original = extract(history, found.number, cut=cut)
        findings.notes.append(
            f"{path}: it lacks its round's records before {cut}, where an archive cuts it. Export "
            "the round again, with that archive."
        )
    if original and found.veiled:
        try:
            original = veiled(original, None if original.closed else found)
        except Unsound as error:
            raise UserError(f"{path}: in the journal of {found.table}, {error}.") from None
    absent = _not_here(found, history) if history else set()
    if original and (what := _difference(dispute, original, absent)):
        raise UserError(f"{path}: {what} differs from the journal of {original.table}.")
    settles = "settles its shown hands again" if found.veiled else "settles again"
    findings.sound.append(
        f"{path}: round {found.number} at {found.table} chains, replays and {settles}"
        f"{', and is as in its journal' if original and not absent else ''}. Seal {dispute.seal}."
    )
    if found.veiled:
        findings.notes.append(f"{path}: {_VEILED}")
    if original and len(original.sequels) > len(found.sequels):
        findings.notes.append(
            f"{path}: the journal has later records about its round. Export the round again."
        )
    if absent:
        findings.notes.append(
            f"{path}: it cannot be compared with its journal at record {min(absent)}, which is "
            "in an archive or a later file that is not here. Name that file too, or compare the "
            "seal with the one noted at export."
        )
    elif original is None:
        findings.notes.append(
            f"{path}: its round is in no journal here, so only the seal, compared with the one "
            "noted at export, shows that the whole file was not forged."
        )
    if dispute.page != "records":
        findings.notes.append(
            f"{path}: {_PAGE[dispute.page]} Its cards and payments are those of its records, but "
            f"its words cannot be compared. `upcard show {found.number}` on this file tells the "
            f"round from its records, and `upcard export {found.number}` on its journal makes a "
            "new page."
        )


def _cut_at_export(found: Extract, original: Extract, history: History) -> int | None:
    """The checkpoint after which the file begins, if its round began before that."""
    cut = found.lines[0].seq - 1
    if not (original.lines and original.lines[0].seq < cut < original.lines[-1].seq):
        return None
    return cut if history.replay_from(cut) == cut else None


def _not_here(found: Extract, history: History) -> set[int]:
    """The file's records that lie in a gap. The journal must bear out that they could."""
    if any(one.seq >= next_.seq for one, next_ in pairwise((*found.lines, *found.sequels))):
        return set()
    absent: set[int] = set()
    for first, last in (*history.gaps(), *([] if history.live else [(history.last + 1, LAST)])):
        before = next(history.records(first - 1)) if first > 1 else None
        after = next(history.records(last), None)
        if after is None or after.round >= found.number:
            cuts_it = before is None or before.round <= found.number
            lines = (*found.lines, *found.sequels) if cuts_it else found.sequels
            absent.update(line.seq for line in lines if first <= line.seq <= last)
    return absent


def _difference(dispute: Dispute, original: Extract, absent: set[int]) -> str | None:
    found = dispute.extract
    lines = [line for line in found.lines if line.seq not in absent]
    # Which later records are about the round cannot be told beyond a gap.
    later = [*takewhile(lambda line: line.seq not in absent, (found.lines[-1], *found.sequels))][1:]
    sequels = original.sequels if dispute.format >= 3 else original.pool_sequels
    # More may have followed since the file was written.
    for ours, theirs in zip_longest((*lines, *later), (*original.lines, *sequels[: len(later)])):
        if ours != theirs:
            return f"record {(ours or theirs).seq}"
    opens_alike = facts.of_table(found.opening) == facts.of_table(original.opening)
    marks = found.simulated, original.simulated
    marked_alike = dispute.format < 3 or None in marks or marks[0] == marks[1]
    alike = (opens_alike or found.lines[0].seq in absent) and marked_alike
    return None if alike and found.table == original.table else "its heading"

"""What a table and its pool have said to each other that has yet to reach the office.

A table sends its requests in turn. So all that one copy has beyond the last request that both have
is on its way, and anything before that is missing.
"""

from upcard.audit.sources.copied import CopiedJournal, CopiedLedger
from upcard.audit.sources.history import History
from upcard.contract.pool import Anchor, Join
from upcard.journal.records import HISTORY_LOST, RESTORED
from upcard.pool.ledger.reader import LedgerReader
from upcard.records.store import LAST
from upcard.round.events.progressive import Requested

# More than the anchors and joins that can follow a table's last movement of money.
_LATEST = 1000


def last_entry_heard(history: History, ledger: LedgerReader) -> int:
    """The table's later entries are of records that its courier has yet to send."""
    if not all(isinstance(file, CopiedJournal) for file in history.files):
        return LAST
    found = history.last_of(Requested.kind)
    if found is None or not isinstance(event := history.event(found), Requested):
        return 0
    exchange = ledger.exchange(history.table, event.request.id)
    return exchange.seq if exchange else LAST


def stepped_back_ms(history: History) -> int:
    """What the table asked for before then, and no longer has, is lost and not on its way."""
    steps = filter(None, map(history.last_of, (RESTORED, HISTORY_LOST)))
    return max((step.at_ms for step in steps), default=0)


def last_record_heard(history: History, ledger: LedgerReader) -> int:
    """The table's later requests are in entries that the pool's courier has yet to send."""
    if not isinstance(ledger, CopiedLedger):
        return LAST
    for entry in ledger.latest_requests(history.table, _LATEST):
        exchange = ledger.exchange(history.table, entry.request_id or "")
        if exchange and not isinstance(body := exchange.request.body, Anchor | Join):
            first = history.start_of(body.round) or history.last
            for found in history.records(first, kinds=[Requested.kind]):
                if history.event(found) == Requested(request=exchange.request):
                    return found.seq
            return LAST
    return 0

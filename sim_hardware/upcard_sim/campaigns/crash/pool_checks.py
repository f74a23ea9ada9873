"""What the pool answered or showed must be in its ledger, and its tables must agree with it."""

from collections.abc import Iterator

from upcard.contract import topics
from upcard.contract.pool import Anchor, Answer, Award, Contribute, Join, Meter, Request, Reverse
from upcard.pool.ledger.reader import LedgerReader
from upcard.round.events.play import RoundClosed
from upcard.round.events.progressive import Answered, PrizePaid, Requested
from upcard_sim.campaigns.crash.history import TableHistory
from upcard_sim.campaigns.crash.witness import Witness
from upcard_sim.floor import POOL_ID


def lost_meters(ledger: LedgerReader, witness: Witness) -> Iterator[str]:
    cents = {entry.seq: entry.balances.cents("meter") for entry in ledger.entries()}
    for meter in witness.heard(topics.meter(POOL_ID), Meter):
        if cents.get(meter.seq) != meter.cents:
            yield f"the meter showed {meter.cents} cents at entry {meter.seq}; the ledger does not."


def lost_answers(history: TableHistory, ledger: LedgerReader, witness: Witness) -> Iterator[str]:
    """A join that changes nothing is not recorded, and neither is "not-joined"."""
    asked = witness.heard(topics.pool_request(POOL_ID, history.table), Request)
    joins = {request.id for request in asked if isinstance(request.body, Join)}
    recorded = {each.request.id: each.answer for each in ledger.requests(history.table)}
    for answer in witness.heard(topics.pool_answer(POOL_ID, history.table), Answer):
        final = answer.id not in joins and answer.code != "not-joined"
        if final and recorded.get(answer.id) != answer:
            yield f"request {answer.id} was answered, and that answer is not in the ledger."


def disagreements(history: TableHistory, ledger: LedgerReader, _: Witness) -> Iterator[str]:
    served = [e for e in ledger.requests(history.table) if not isinstance(e.request.body, Anchor)]
    if [each.request for each in history.events(Requested)] != [each.request for each in served]:
        yield "the journal's requests are not the ledger's."
    if [each.answer for each in history.events(Answered)] != [each.answer for each in served]:
        yield "the journal's answers are not the ledger's."
    yield from (f"the pool refused {each.request.id}." for each in served if not each.answer.ok)

    bodies = {each.request.id: each.request.body for each in served}
    undone = {body.contribution for body in bodies.values() if isinstance(body, Reverse)}
    kept = [
        (b.round, b.bets)
        for id_, b in bodies.items()
        if isinstance(b, Contribute) and id_ not in undone
    ]
    if kept != _progressive_bets(history):
        yield "the contributions that stand are not the bets of the rounds that were played."

    paid = [each.meter_cents for each in history.events(PrizePaid) if each.meter_cents]
    awarded = [
        p.cents for p in ledger.prizes() if p.table == history.table and isinstance(p.ruling, Award)
    ]
    if paid != awarded:
        yield f"it paid {paid} cents from the meter, and the pool awarded {awarded}."


def _progressive_bets(history: TableHistory) -> list[tuple[int, int]]:
    closes = (step.state for step in history.steps if isinstance(step.event, RoundClosed))
    rounds = (state.previous.round for state in closes if state.previous)
    return [
        (r.number, r.progressive_bets) for r in rounds if r.progressive_bets and r.refunds is None
    ]


POOL_CHECKS = (lost_answers, disagreements)
